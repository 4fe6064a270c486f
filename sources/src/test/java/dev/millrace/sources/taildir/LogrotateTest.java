package dev.millrace.sources.taildir;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Installed;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LogrotateTest extends TailedFolder {
    enum Agent {
        RUNNING,
        STOPPED,
        BLOCKED
    }

    private static final Comparator<String> BY_NUMBER =
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    private int rotations;

    private void logrotate(String rules) throws Exception {
        String dated = rules.replace("dateext", "dateext;dateformat -2026010" + ++rotations);
        Path config =
                Files.writeString(root.resolve("rules"), log + " {\nrotate 9\n" + dated.replace(';', '\n') + "\n}\n");
        run("chmod", "600", config);
        run("logrotate", "-f", "-s", root.resolve("status"), config);
    }

    private void rotateThrice(String rules, Agent agent) throws Exception {
        catchUp();
        if (agent == Agent.STOPPED) {
            harness.close();
        }
        for (int i = 0; i < 3; i++) {
            write(100);
            logrotate(rules);
            switch (agent) {
                case RUNNING -> scan(2);
                case BLOCKED -> holdUntilScanned();
                case STOPPED -> {}
            }
        }
        write(100);
        if (agent == Agent.STOPPED) {
            harness.start(source);
        }
    }

    static Stream<Arguments> setups() {
        return Stream.of(
                        "create",
                        "nocreate;compress",
                        "create;compress;delaycompress",
                        "copytruncate;compress",
                        "copytruncate;dateext",
                        "create;compress;extension .log",
                        "create;compress;delaycompress;addextension .bak",
                        "create;compress;olddir old;createolddir")
                .flatMap(rules -> Stream.of(Agent.values())
                        .flatMap(agent ->
                                Stream.of("app.log", "app.*").map(names -> Arguments.of(rules, agent, names))));
    }

    @ParameterizedTest
    @MethodSource("setups")
    void eachLineComesOnceAndInOrder(String rules, Agent agent, String names) throws Exception {
        write(100);
        tail(beside(names));
        rotateThrice(rules, agent);

        assertEachLineOnceInOrder();
    }

    @ParameterizedTest
    @ValueSource(strings = {"zstd .zst", "xz .xz", "bzip2 .bz2"})
    void otherCompressorsAreRead(String compressor) throws Exception {
        String[] words = compressor.split(" ", -1);
        write(100);
        tail(log);
        rotateThrice(
                "create;compress;compresscmd " + Installed.require(words[0]) + ";compressext " + words[1],
                Agent.STOPPED);

        assertThat(beside("app.log.3" + words[1])).exists();
        assertEachLineOnceInOrder();
    }

    @ParameterizedTest
    @CsvSource({
        "create;compress, app.log",
        "create;compress, app.log.*",
        "create;compress;delaycompress, app.log.*",
        "create;compress;shred, app.log",
        "copytruncate;compress, app.log",
        "copytruncate;compress, app.log.*"
    })
    void scansThatRaceWithRotationsGiveEachLineOnce(String rules, String names) throws Exception {
        write(100);
        tail(beside(names));
        catchUp();
        FutureTask<Void> writer = new FutureTask<>(() -> {
            for (int i = 0; i < Integer.getInteger("rotations", 15); i++) {
                write(2000);
                logrotate("rotate 999;" + rules);
            }
            return null;
        });
        new Thread(writer).start();
        for (int polls = 1; !writer.isDone(); polls++) {
            harness.reader().poll();
            if (polls % 5 == 0) {
                // A new reader scans at once, where an old one would pause.
                harness.start(source);
            }
        }
        writer.get();
        catchUp();

        assertThat(runs(everything().stream().sorted(BY_NUMBER).toList())).isEqualTo(runs(written));
        assertThat(lost("File")).isZero();
    }

    @Test
    void aPlainTwinOfTheArchiveThatIsBeingFollowedIsNotSentAgain() throws Exception {
        write(100);
        tail(beside("app.log.*"));
        catchUp();
        logrotate("rotate 9;copytruncate;compress");
        catchUp();
        try (InputStream text = new GZIPInputStream(Files.newInputStream(beside("app.log.1.gz")))) {
            Files.copy(text, beside("app.log.1"));
        }
        write(100);
        catchUp();

        assertEachLineOnceInOrder();
    }

    @Test
    void anOlddirElsewhereIsFoundThroughItsSetting() throws Exception {
        Path old = Files.createDirectory(root.resolve("old"));
        write(100);
        tail(log, "rotatedFolders=../old");
        rotateThrice("create;compress;olddir " + old, Agent.STOPPED);

        assertEachLineOnceInOrder();
    }

    @ParameterizedTest
    @ValueSource(strings = {"create;compress", "copytruncate"})
    void aLinkIsFollowedBesideItsTarget(String rules) throws Exception {
        write(100);
        tail(Files.createSymbolicLink(
                Files.createDirectory(root.resolve("links")).resolve("web.log"), log));
        rotateThrice(rules, Agent.STOPPED);

        assertEachLineOnceInOrder();
    }

    @Test
    void generationsFromBeforeTheFirstStartAreNotRead() throws Exception {
        String rules = "create;compress;delaycompress";
        for (int i = 0; i < 2; i++) {
            write(100);
            logrotate(rules);
        }
        written.clear();
        write(7);
        tail(log);
        rotateThrice(rules, Agent.STOPPED);

        assertEachLineOnceInOrder();
    }

    @ParameterizedTest
    @ValueSource(strings = {"create", "create;compress;delaycompress", "copytruncate;compress"})
    void aLogThatBeganAndWasRotatedDuringAStopIsReadWhole(String rules) throws Exception {
        write(beside("other.log"), 5);
        tail(beside(".*[.]log"));
        catchUp();
        harness.close();
        for (int i = 0; i < 3; i++) {
            write(100);
            logrotate(rules);
        }
        write(7);
        harness.start(source);

        assertEachLineOnceInOrder();
    }

    @Test
    void aFullChannelLosesNothingToAShortRetention() throws Exception {
        write(100);
        tail(log);
        rotateThrice("rotate 1;create;compress", Agent.BLOCKED);

        assertEachLineOnceInOrder();
    }

    @Test
    void aGenerationThatExpiredDuringAStopIsCounted() throws Exception {
        write(100);
        tail(log);
        rotateThrice("rotate 2;create;compress", Agent.STOPPED);
        written.subList(100, 200).clear();

        assertThat(everything()).isEqualTo(written);
        assertThat(lost("File")).isOne();
    }

    @Test
    void theStreamsOfArchivedGenerationsEnd() throws Exception {
        write(100);
        tail(log);
        rotateThrice("create;compress", Agent.RUNNING);

        assertEachLineOnceInOrder();
        assertThat(harness.positions()).hasSize(1);
    }

    /** Makes the passes of logrotate's {@code shred} one by one, so that a scan sees each. */
    private void shred(Path file) throws Exception {
        for (String pass : List.of("--exact --iterations=1", "--iterations=1", "--iterations=0 --zero")) {
            awaitNextFileTime();
            run(
                    "shred",
                    Stream.concat(Stream.of(pass.split(" ", -1)), Stream.of(file))
                            .toArray());
            holdUntilScanned();
            // A large file takes longer than a copy is waited for.
            harness.clock().advance(Duration.ofSeconds(6));
            holdUntilScanned();
        }
        Files.delete(file);
    }

    @ParameterizedTest
    @ValueSource(strings = {"app.log", "app.*"})
    void aFileThatIsBeingShreddedIsNeitherReadNorLost(String names) throws Exception {
        write(100);
        tail(beside(names));
        catchUp();
        logrotate("create");
        run("gzip", "--keep", beside("app.log.1"));
        shred(beside("app.log.1"));
        scan(4);
        shred(beside("app.log.1.gz"));
        write(100);
        assertEachLineOnceInOrder();
    }

    @Test
    void aShreddedFileWithUnreadLinesIsLost() throws Exception {
        write(100);
        long size = Files.size(log);
        tail(log);
        holdUntilScanned();
        logrotate("create");
        shred(beside("app.log.1"));
        assertThat(everything()).isEmpty();
        assertThat(lost("File")).isOne();
        assertThat(lost("Byte")).isEqualTo(size);
    }

    @Test
    void aShreddedArchiveThatWasReadInPartIsLostAndHoldsNothingUp() throws Exception {
        tail(Files.createFile(log));
        scan(2);
        harness.close();
        write(1);
        logrotate("create;compress");
        write(200_000);
        logrotate("create;compress");
        harness.start(source).read(2);
        logrotate("rotate 1;create;compress;shred");
        holdUntilScanned();
        scan(2);
        harness.clock().advance(Duration.ofSeconds(11));
        write(log, List.of("later"));
        harness.pollUntil(() -> harness.bodies().contains("later"));
        assertThat(everything()).hasSizeLessThan(written.size());
        assertThat(lost("File")).isOne();
    }

    @Test
    void aRotatedFileThatOnlyLooksShreddedIsReadLater() throws Exception {
        tail(Files.createFile(log));
        scan(2);
        write(beside("app.log.1"), List.of("\1\2\3"));
        assertThat(everything()).isEqualTo(written);
    }

    @Test
    void aStartInTheMiddleOfARotationKeepsTheOrder() throws Exception {
        write(100);
        tail(log);
        catchUp();
        harness.close();
        for (int i = 0; i < 2; i++) {
            logrotate("create;compress");
            write(100);
        }
        Path archive = beside("app.log.1.gz");
        byte[] whole = Files.readAllBytes(archive);
        Files.write(archive, Arrays.copyOf(whole, 20));
        harness.start(source);
        scan(1);
        Files.write(archive, whole);
        assertEachLineOnceInOrder();
    }
}
