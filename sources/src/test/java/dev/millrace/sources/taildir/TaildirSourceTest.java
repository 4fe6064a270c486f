package dev.millrace.sources.taildir;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.source.Source;
import dev.millrace.sources.lines.Lines;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.ReplayingSourceContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TaildirSourceTest extends ReplayingSourceContract {
    @TempDir
    Path folder;

    private Path log;
    private Path rotated;

    @BeforeEach
    void name() throws IOException {
        log = Files.createDirectory(folder.resolve("in")).resolve("app.log");
        rotated = log.resolveSibling("app.log.1");
    }

    @Override
    protected Source source() {
        return tailing("app.log");
    }

    @Override
    protected void feed(List<String> lines) throws IOException {
        append(log, String.join("\n", lines) + "\n");
    }

    private Source tailing(String names, String... settings) {
        List<String> basics = List.of(
                "filegroups=g",
                "filegroups.g=" + log.resolveSibling(names),
                "positionFile=" + folder.resolve("positions.json"));
        return Components.create(Source.class, "taildir", Components.with(basics, settings));
    }

    private static void append(Path file, String text) throws IOException {
        Files.writeString(file, text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    /** Reads that many events, and then one more line of the log, which shows that nothing else was coming. */
    private List<String> readExactly(int events) throws IOException {
        harness.read(events);
        append(log, "end\n");
        harness.pollUntil(() -> harness.bodies().contains("end"));
        return harness.bodies().subList(0, harness.bodies().size() - 1);
    }

    @Test
    void aFileSavedOnWindowsGivesCleanLinesAtTheirRealOffsets() throws IOException {
        append(log, (char) 0xfeff + "one\r\n\r\ntwo\r\n");
        harness.start(tailing("app.log", "byteOffsetHeader=true", "fileHeader=true", "headers.g.dc=seoul"));

        assertThat(harness.read(3)).containsExactly("one", "", "two");
        assertThat(harness.headers().get(2))
                .isEqualTo(Map.of("byteoffset", "10", "file", log.toString(), "dc", "seoul"));
    }

    @Test
    void aHalfLineWaitsForItsRestOrForTheIdleTimeout() throws IOException {
        append(log, "one\ntwo ha");
        harness.start(source()).read(1);
        append(log, "lves\nlast");
        assertThat(harness.read(2)).containsExactly("one", "two halves");

        harness.clock().advance(Duration.ofMinutes(2));
        harness.read(3);
        assertThat(readExactly(3)).containsExactly("one", "two halves", "last");
    }

    @ParameterizedTest
    @CsvSource({"app.log, false", "app.log, true", "app.log.*, false", "app.log.*, true"})
    void aRenamedFileIsReadToItsEndAndNeverAgain(String names, boolean whileStopped) throws IOException {
        append(log, "one\n");
        harness.start(tailing(names)).read(1);
        if (whileStopped) {
            harness.close();
        }
        Files.move(log, rotated);
        append(rotated, "late\n");
        append(log, "new\n");
        if (whileStopped) {
            harness.start(tailing(names));
        }
        harness.read(3);
        harness.start(tailing(names));

        assertThat(readExactly(3)).containsExactly("one", "late", "new");
    }

    @ParameterizedTest
    @CsvSource({"app.log, false", "app.log, true", "app.log.*, false", "app.log.*, true"})
    void afterCopytruncateTheCopyGivesTheUnreadLines(String names, boolean whileStopped) throws IOException {
        append(log, "one\n");
        harness.start(tailing(names)).read(1);
        if (whileStopped) {
            harness.close();
        }
        append(log, "unread\n");
        Files.copy(log, rotated);
        Files.writeString(log, "a new line that is longer than all before\n");
        if (whileStopped) {
            harness.start(tailing(names));
        }
        harness.read(3);
        harness.start(tailing(names));

        assertThat(readExactly(3)).containsExactly("one", "unread", "a new line that is longer than all before");
    }

    @Test
    void aCopyThatIsSeenBeforeTheTruncationIsNotRead() throws IOException {
        append(log, "one\n");
        harness.start(tailing("app.log.*")).read(1);
        Files.copy(log, rotated);
        append(log, "after the copy\n");
        harness.read(2);
        Files.writeString(log, "two\n");

        assertThat(readExactly(3)).containsExactly("one", "after the copy", "two");
    }

    @Test
    void aFileThatOnlyLooksLikeACopyIsReadAfterAll() throws IOException {
        append(log, "same\n");
        harness.start(tailing("app.log.*")).read(1);
        append(rotated, "same\n");
        harness.pollUntil(() -> {
            harness.clock().advance(Duration.ofSeconds(1));
            return harness.bodies().size() == 2;
        });

        assertThat(readExactly(2)).containsExactly("same", "same");
    }

    @Test
    void anInodeWithOtherContentAfterARestartIsANewFile() throws IOException {
        String head = "h".repeat(2000) + "\n";
        append(log, head + "old\n");
        harness.start(source()).read(2);
        harness.close();
        Files.writeString(log, head + "new\nnewer\n");

        assertThat(harness.start(source()).read(5)).endsWith("old", head.strip(), "new", "newer");
    }

    @Test
    void aDeletedFileIsReadToItsEndAndThenForgotten() throws IOException {
        append(log, "one\n");
        harness.start(source()).read(1);
        append(log, "two\n");
        Files.delete(log);
        assertThat(harness.read(2)).containsExactly("one", "two");

        harness.clock().advance(Duration.ofMinutes(2));
        harness.pollUntil(() -> harness.positions().isEmpty());
    }

    @Test
    void takesOverFlumesPositionFileAndKeepsItCurrent() throws IOException {
        append(log, "read\nunread\n");
        append(rotated, "skipped\nha");
        Object inode = Files.getAttribute(log, "unix:ino");
        Files.writeString(
                folder.resolve("positions.json"),
                "[{\"inode\":" + inode + ",\"pos\":5,\"file\":\"" + log + "\"},{\"ino");
        harness.start(tailing("app.log.*", "skipToEnd=true")).read(1);
        append(rotated, "lf\n");
        assertThat(harness.read(2)).containsExactly("unread", "half");

        harness.close();
        assertThat(folder.resolve("positions.json"))
                .content()
                .contains("{\"inode\":" + inode + ",\"pos\":12,\"file\":\"" + log + "\"}");
    }

    @Test
    void skipToEndDoesNotSkipAFileThatBeganDuringAStop() throws IOException {
        append(log, "skipped\n");
        harness.start(tailing("app.log", "skipToEnd=true"))
                .pollUntil(() -> !harness.positions().isEmpty());
        harness.close();
        Files.move(log, rotated);
        append(log, "kept\n");

        assertThat(harness.start(tailing("app.log", "skipToEnd=true")).read(1)).containsExactly("kept");
    }

    @Test
    void aLongLineIsOneEventAndOnePastTheLimitIsSetAside() throws IOException {
        append(log, "x".repeat(3 << 20) + "\n" + "y".repeat(Lines.MAX_LENGTH + 10) + "\nnext\n");

        assertThat(harness.start(source()).read(2)).map(String::length).containsExactly(3 << 20, 4);
        assertThat(harness.deadLetters().stream()
                        .mapToInt(letter -> letter.body().length())
                        .sum())
                .isEqualTo(Lines.MAX_LENGTH + 10);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void randomRotationsAndRestartsGiveEachLineOnce(long seed) throws IOException {
        Random random = new Random(seed);
        Source source = tailing(random.nextBoolean() ? "app.log" : "app.log.*");
        harness.start(source);
        int lines = 0;
        for (int round = 0; round < 12; round++) {
            feed(Events.numbers(lines, ++lines));
            harness.read(lines);
            int from = lines;
            lines += 1 + random.nextInt(400);
            feed(Events.numbers(from, lines));
            Path old = log.resolveSibling("app.log." + round);
            if (random.nextBoolean()) {
                Files.move(log, old);
            } else {
                Files.copy(log, old);
                Files.writeString(log, "");
            }
            if (random.nextBoolean()) {
                harness.start(source);
            }
        }

        assertThat(readExactly(lines)).containsExactlyInAnyOrderElementsOf(Events.numbers(0, lines));
    }

    @Test
    void linesJoinTheEventBeforeThemAndTheLastEventWaitsForItsTimeout() throws IOException {
        Source source = tailing("app.log", "multiline.start=\\d{4}-");
        append(log, "orphan\n2024-01 failed\r\n  at one\r\n  at two\n2024-02 begins\n");
        assertThat(harness.start(source).read(2)).containsExactly("orphan", "2024-01 failed\n  at one\n  at two");
        harness.start(source);
        append(log, "  at three\n2024-03 ends\n");
        harness.read(3);
        harness.clock().advance(Duration.ofSeconds(1));
        assertThat(harness.read(4))
                .endsWith("2024-02 begins\n  at three", "2024-03 ends")
                .hasSize(4);
    }

    @Test
    void theLastEventOfARotatedFileComesBeforeThoseOfTheNextFile() throws IOException {
        append(log, "E1\nE2\n  at two\n");
        harness.start(tailing("app.log", "multiline.start=E")).read(1);
        Files.move(log, log.resolveSibling("app.log.1"));
        append(log, "E3\nE4\n");
        assertThat(harness.read(2)).startsWith("E1", "E2\n  at two");
        assertThat(harness.read(3)).containsExactly("E1", "E2\n  at two", "E3");
    }

    @Test
    void aRecursiveGroupFindsFoldersThatComeLater() throws IOException {
        append(log, "top\n");
        harness.start(tailing("app.log", "recursive=true")).read(1);
        append(Files.createDirectories(log.resolveSibling("a/b")).resolve("app.log"), "deep\n");
        append(log.resolveSibling("a/other.txt"), "never\n");
        harness.read(2);
        harness.start(tailing("app.log", "recursive=true"));
        assertThat(readExactly(2)).containsExactly("top", "deep");
    }

    private void listInPositionFile(Path file, long offset) throws IOException {
        Files.writeString(
                folder.resolve("positions.json"),
                "[{\"inode\":" + Files.getAttribute(file, "unix:ino") + ",\"pos\":" + offset + ",\"file\":\"" + file
                        + "\"}]");
    }

    @Test
    void aFileThatWasRotatedAfterFlumeStoppedIsReadToItsEnd() throws IOException {
        append(log, "read\nunread\n");
        listInPositionFile(log, 5);
        Files.move(log, rotated);
        harness.start(source());

        assertThat(readExactly(1)).containsExactly("unread");
    }

    @Test
    void thePositionFileWaitsForAFolderThatIsNotMountedYet() throws Exception {
        append(log, "read\nunread\n");
        listInPositionFile(log, 5);
        Path away = Files.move(log.getParent(), folder.resolve("away"));
        harness.start(source()).reader().poll();
        harness.start(source()).reader().poll();
        Files.move(away, log.getParent());

        assertThat(readExactly(1)).containsExactly("unread");
    }

    @Test
    void skipToEndIsOverAfterAFirstStartThatFoundNoFile() throws Exception {
        harness.start(tailing("app.log", "skipToEnd=true")).reader().poll();
        harness.close();
        append(log, "kept\n");

        assertThat(harness.start(tailing("app.log", "skipToEnd=true")).read(1)).containsExactly("kept");
    }

    @Test
    void aPositionFileThatIsALinkStaysOne() throws IOException {
        Path real = Files.createFile(folder.resolve("real.json"));
        Files.createSymbolicLink(folder.resolve("positions.json"), real);
        append(log, "one\n");
        harness.start(source()).read(1);
        harness.close();

        assertThat(real).content().contains("\"pos\":4");
    }
}
