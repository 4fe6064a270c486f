package dev.millrace.sources.journald;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.RawText;
import dev.millrace.api.source.Source;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Installed;
import dev.millrace.testkit.SourceHarness;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads journal files that systemd's own writer makes in a temporary folder. */
class JournaldSourceTest {
    private static final long FIRST_MICROS = 1_700_000_000_000_000L;

    @TempDir
    Path folder;

    private final SourceHarness harness = new SourceHarness();
    private int next;
    private int boot = 1;

    @AfterEach
    void closeHarness() throws IOException {
        harness.close();
    }

    private Source source(String... settings) {
        List<String> basics = List.of("directory=" + folder, "journalctl=" + Installed.require("journalctl"));
        return Components.create(Source.class, "journald", Components.with(basics, settings));
    }

    /** Appends entries to a file. Each is given by its fields in the journal's export format, a character for each byte. */
    private void write(String file, List<String> entries) throws Exception {
        Path writer = Installed.require("systemd-journal-remote", Path.of("/usr/lib/systemd"), Path.of("/lib/systemd"));
        Process process = new ProcessBuilder(writer.toString(), "--output=" + folder.resolve(file + ".journal"), "-")
                .redirectErrorStream(true)
                .start();
        try (OutputStream in = process.getOutputStream()) {
            for (String fields : entries) {
                next++;
                in.write("__REALTIME_TIMESTAMP=%d\n__MONOTONIC_TIMESTAMP=%d\n_BOOT_ID=%032x\n%s\n\n"
                        .formatted(FIRST_MICROS + next * 1000L, next, boot, fields)
                        .getBytes(ISO_8859_1));
            }
        }
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }

    private void write(String file, int count) throws Exception {
        write(
                file,
                numbers(next, next + count).stream()
                        .map(number -> "MESSAGE=" + number)
                        .toList());
    }

    private static List<String> numbers(int from, int to) {
        return IntStream.range(from, to).mapToObj(String::valueOf).toList();
    }

    private void stop() throws Exception {
        harness.reader().stop();
        harness.close();
    }

    private long losses() {
        return harness.counter("LostFileCount").getCount();
    }

    @Test
    void entriesOfSeveralBootsAndFilesArriveOnceThroughCrashes() throws Exception {
        Random random = new Random(1);
        for (int round = 0; round < 8; round++) {
            int safe = harness.bodies().size();
            harness.start(source());
            harness.stallSink();
            write("file" + round / 3, 20);
            boot += round % 2;
            write("file" + round / 3, 20);
            assertThat(harness.read(next)).isEqualTo(numbers(0, next));
            if (round % 2 == 0) {
                harness.crashKeeping(safe + random.nextInt(next - safe));
            } else {
                harness.resumeSink();
                stop();
            }
        }
        assertThat(losses()).isZero();
    }

    @Test
    void filesThatAreWrittenInTurnsAreReadInOrder() throws Exception {
        write("system", 3);
        boot = 2;
        for (int turn = 0; turn < 6; turn++) {
            write(turn % 2 == 0 ? "user" : "system", 2);
        }
        harness.stallSink();
        harness.start(source()).read(next);
        harness.crashKeeping(8);
        harness.start(source()).read(next);
        stop();
        write("user", 1);
        assertThat(harness.start(source()).read(next)).isEqualTo(numbers(0, next));
        assertThat(losses()).isZero();
    }

    @Test
    void vacuumedEntriesAreReportedOnceAndTheOldestThatIsLeftIsNotSkipped() throws Exception {
        write("old", 3);
        harness.start(source()).read(3);
        stop();
        write("old", 2);
        write("new", 2);
        Files.delete(folder.resolve("old.journal"));
        harness.start(source()).read(5);
        stop();
        write("new", 1);
        assertThat(harness.start(source()).read(6)).containsExactly("0", "1", "2", "5", "6", "7");
        assertThat(losses()).isOne();
    }

    @Test
    void aVacuumThatOvertakesAStalledReaderIsReported() throws Exception {
        for (String file : List.of("a", "b", "c")) {
            write(file, 3000);
        }
        harness.start(source()).read(1);
        Files.delete(folder.resolve("a.journal"));
        Files.delete(folder.resolve("b.journal"));
        harness.pollUntil(() -> harness.bodies().contains("8999"));
        stop();
        assertThat(harness.bodies()).doesNotHaveDuplicates().hasSizeLessThan(9000);
        assertThat(losses()).isOne();
    }

    @Test
    void skipToEndHoldsOnlyForTheFirstStart() throws Exception {
        write("system", 3);
        harness.start(source("skipToEnd=true"));
        harness.close();
        write("system", 2);
        assertThat(harness.start(source("skipToEnd=true")).read(2)).containsExactly("3", "4");
    }

    @Test
    void skipToEndSkipsNothingOfAJournalThatWasEmpty() throws Exception {
        harness.start(source("skipToEnd=true"));
        harness.close();
        write("system", 2);
        assertThat(harness.start(source("skipToEnd=true")).read(2)).containsExactly("0", "1");
    }

    @Test
    void fieldsBecomeHeadersAndAnyBytesSurvive() throws Exception {
        String large = "x".repeat(100_000);
        write(
                "system",
                List.of(
                        "MESSAGE=hi\n_HOSTNAME=h\n_SYSTEMD_UNIT=a.service\nSYSLOG_IDENTIFIER=a\n_PID=7\nPRIORITY=3\nTAG=t",
                        "MESSAGE\n\4\0\0\0\0\0\0\0a\n\377\0",
                        "MESSAGE=" + large,
                        "MESSAGE=a\nMESSAGE=b",
                        "TAG=no message"));
        List<String> bodies =
                harness.start(source("headers.tag=TAG", "headers.raw=MESSAGE")).read(5);
        assertThat(harness.headers().get(0))
                .isEqualTo(Map.of(
                        "timestamp",
                        "1700000000001",
                        "host",
                        "h",
                        "unit",
                        "a.service",
                        "identifier",
                        "a",
                        "pid",
                        "7",
                        "priority",
                        "3",
                        "tag",
                        "t",
                        "raw",
                        "hi"));
        assertThat(RawText.toUtf8(requireNonNull(harness.headers().get(1).get("raw"))))
                .containsExactly('a', '\n', 0xff, 0);
        assertThat(bodies.subList(0, 4)).containsExactly("hi", "a\n\ufffd\0", large, "a\nb");
        assertThat(bodies.get(4)).contains("\"TAG\":\"no message\"");
    }

    @Test
    void anEntryMustPassEveryFilter() throws Exception {
        write(
                "system",
                List.of(
                        "MESSAGE=other unit\n_SYSTEMD_UNIT=b.service\nPRIORITY=1\nTAG=x",
                        "MESSAGE=info\n_SYSTEMD_UNIT=a.service\nTAG=x",
                        "MESSAGE=other tag\n_SYSTEMD_UNIT=a.service\nPRIORITY=1\nTAG=z",
                        "MESSAGE=own\n_SYSTEMD_UNIT=a.service\nPRIORITY=4\nTAG=z\nTAG=y",
                        "MESSAGE=about\n_SYSTEMD_UNIT=init.scope\nUNIT=c.timer\nPRIORITY=0\nTAG=x"));
        assertThat(harness.start(source("units=a c.timer", "priority=warning", "match.TAG=x y", "body=json"))
                        .read(2))
                .satisfiesExactly(
                        own -> assertThat(own).contains("\"MESSAGE\":\"own\""),
                        about -> assertThat(about).contains("\"MESSAGE\":\"about\""));
    }

    @Test
    void mistakesAreExplained() {
        assertThatThrownBy(() -> source("units=ssh*")).hasMessageContaining("patterns are not supported");
        assertThatThrownBy(() -> source("match.tag=x")).hasMessageContaining("in capitals");
        folder = folder.resolve("missing");
        assertThatThrownBy(() -> source().probe())
                .hasMessageContaining("journalctl ended with status 1")
                .hasMessageContaining("missing");
    }
}
