package dev.millrace.sources.taildir;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.millrace.api.Batch;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.storage.codec.Codec;
import dev.millrace.testkit.SourceHarness;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What logging libraries, container runtimes, administrators and accidents do to a log. */
class RotationTest extends TailedFolder {
    /** Moves a file as a logging library does, which gives an archive the time of its making. */
    private void roll(Path from, String name) throws IOException {
        Path to = beside(name);
        Files.createDirectories(to.getParent());
        if (Codec.ofFileName(name).isEmpty()) {
            Files.move(from, to);
            return;
        }
        awaitNextFileTime();
        try (OutputStream file = Files.newOutputStream(to);
                OutputStream out = name.endsWith(".zip") ? new ZipOutputStream(file) : new GZIPOutputStream(file)) {
            if (out instanceof ZipOutputStream zip) {
                zip.putNextEntry(new ZipEntry("log"));
            }
            Files.copy(from, out);
        }
        Files.delete(from);
    }

    private void readAndStop(Path pattern) throws IOException {
        write(100);
        tail(pattern);
        catchUp();
        scan(2);
        harness.close();
    }

    @ParameterizedTest
    @CsvSource({
        "app.log, app-2026-01-01.%d.log.gz",
        "app.log, app.2026-01-0%d.log",
        "app.log, app.2026-01-0%d.log.zip",
        "app.log, app-%d.log",
        "app.log, app-%d.log.gz",
        "app.log, 2026-01/app-2026-01-0%d-1.log.gz",
        "app.log, app.log.2026-01-01_0%d",
        "app.log, app-2026-01-01T12-00-0%d.000.log.gz",
        "c0ffee-json.log, c0ffee-json.log.%d",
        "0.log, 0.log.20260101-12000%d.gz"
    })
    void theNamesOfCommonToolsAreFollowed(String name, String rotated) throws IOException {
        log = beside(name);
        readAndStop(log);
        for (int i = 1; i <= 3; i++) {
            write(100);
            roll(log, rotated.formatted(i));
        }
        write(100);
        harness.start(source);

        assertEachLineOnceInOrder();
    }

    @Test
    void theLogsOfOtherInstancesAreLeftAlone() throws IOException {
        readAndStop(log);
        write(10);
        roll(log, "app.log.1");
        write(10);
        Files.writeString(beside("app-2.log"), "second instance\n");
        Path other = Files.createDirectory(beside("other"));
        Files.writeString(other.resolve("app.log"), "other service\n");
        Files.writeString(other.resolve("app.log.1"), "other service, rotated\n");
        harness.start(source);

        assertEachLineOnceInOrder();
    }

    @Test
    void datedLogsThatWereWrittenAndCompressedDuringAStopAreRead() throws IOException {
        Files.writeString(beside("app-2025-12-31.log"), "before the first start\n");
        roll(beside("app-2025-12-31.log"), "app-2025-12-31.log.gz");
        log = beside("app-2026-01-01.log");
        readAndStop(beside("app-.*[.]log"));
        for (int day = 2; day <= 4; day++) {
            write(100);
            roll(log, log.getFileName() + ".gz");
            log = beside("app-2026-01-0" + day + ".log");
        }
        write(100);
        harness.start(source);

        assertEachLineOnceInOrder();
    }

    @Test
    void aLinkThatIsMovedFromFileToFileMissesNone() throws IOException {
        log = beside("access-2026-01-01.log");
        Path link = Files.createSymbolicLink(beside("current"), log);
        readAndStop(link);
        for (int day = 2; day <= 4; day++) {
            write(100);
            log = beside("access-2026-01-0" + day + ".log");
        }
        write(100);
        Files.delete(link);
        Files.createSymbolicLink(link, log);
        harness.start(source);

        assertEachLineOnceInOrder();
    }

    @ParameterizedTest
    @CsvSource({"app.log, 0", "app.log, 20", "app.log, 900", "app.log.*, 0", "app.log.*, 20", "app.log.*, 900"})
    void aGenerationCaughtWhileItIsCompressedIsReadOnce(String names, int compressed) throws Exception {
        readAndStop(beside(names));
        roll(log, "app.log.2");
        write(1000);
        roll(log, "app.log.1");
        write(10);
        run("gzip", "-k", beside("app.log.1"));
        byte[] archive = Files.readAllBytes(beside("app.log.1.gz"));
        Files.write(beside("app.log.1.gz"), Arrays.copyOf(archive, compressed));
        harness.start(source);
        scan(3);
        Files.write(beside("app.log.1.gz"), archive);
        Files.delete(beside("app.log.1"));

        assertEachLineOnceInOrder();
    }

    @Test
    void anArchiveThatArrivesSlowlyIsReadWhole() throws IOException {
        write(5000);
        roll(log, "../whole.gz");
        byte[] archive = Files.readAllBytes(beside("../whole.gz"));
        Files.write(beside("app.log.1.gz"), Arrays.copyOf(archive, archive.length / 2));
        tail(beside("app.log.*"));
        harness.read(1);
        Files.write(
                beside("app.log.1.gz"),
                Arrays.copyOfRange(archive, archive.length / 2, archive.length),
                StandardOpenOption.APPEND);

        assertEachLineOnceInOrder();
    }

    @Test
    void aDamagedArchiveGivesItsWholeLinesAndIsCountedOnce() throws IOException {
        readAndStop(log);
        write(5000);
        roll(log, "app.log.1.gz");
        byte[] archive = Files.readAllBytes(beside("app.log.1.gz"));
        Files.write(beside("app.log.1.gz"), Arrays.copyOf(archive, archive.length / 2));
        write(log, List.of("next"));
        harness.start(source);

        List<String> read = everything();
        assertThat(read).hasSizeBetween(1000, 4000).endsWith("next");
        assertThat(written).startsWith(read.subList(0, read.size() - 1).toArray(String[]::new));
        assertThat(lost("File")).isOne();
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 101, 70_000})
    void aCrashInTheMiddleOfAnArchiveResumesThere(int kept) throws IOException {
        readAndStop(log);
        write(120_000);
        roll(log, "app.log.1.gz");
        write(10);
        harness.start(source);
        catchUp();
        harness.crashKeeping(kept);
        harness.start(source);

        assertEachLineOnceInOrder();
    }

    @Test
    void anArchiveThatWasFinishedButNotDeliveredIsReadAgain() throws IOException {
        write(10);
        roll(log, "app.log.1.gz");
        tail(beside("app.log.*"));
        catchUp();
        Position end = harness.positions().get(0);
        long beforeLastLine = end.offset() - "line 9\n".length();

        try (SourceHarness restarted = new SourceHarness()) {
            restarted.put(Batch.marker(new Span(end.stream(), 0, 0, beforeLastLine, end.note(), Span.Kind.PERISHABLE)));
            assertThat(restarted.start(source).read(1)).containsExactly("line 9");
        }
    }

    @Test
    void aWriterThatKeepsADeletedFileOpenIsStillRead() throws IOException {
        write(100);
        tail(log);
        catchUp();
        try (OutputStream writer = Files.newOutputStream(log, StandardOpenOption.APPEND)) {
            roll(log, "app.log.1.gz");
            Files.createFile(log);
            scan(4);
            writer.write("late\n".getBytes(UTF_8));
            written.add("late");
        }
        catchUp();
        write(10);

        assertEachLineOnceInOrder();
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 3 << 20})
    void theHoleOfAWriterThatDoesNotAppendIsSkipped(int hole) throws IOException {
        readAndStop(log);
        for (int i = 1; i <= 2; i++) {
            Files.copy(log, beside("app.log-2026010" + i));
            awaitNextFileTime();
            try (RandomAccessFile writer = new RandomAccessFile(log.toFile(), "rw")) {
                writer.setLength(0);
                writer.seek((long) hole * i * i);
                writer.write(("after hole " + i + "\n").getBytes(UTF_8));
            }
            written.add("after hole " + i);
        }
        harness.start(source);

        assertEachLineOnceInOrder();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 300})
    void aLogThatRsyncKeepsReplacingGivesOnlyItsNewLines(int lines) throws Exception {
        Path remote = root.resolve("app.log");
        tail(beside(".*"));
        for (int i = 0; i < 3; i++) {
            write(remote, lines);
            run("rsync", "-a", remote, log);
            catchUp();
        }

        assertEachLineOnceInOrder();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFolderThatIsCopiedToAnotherDiskIsNotSentAgain(boolean underNewPath) throws Exception {
        readAndStop(log);
        roll(log, "app.log.1.gz");
        write(100);
        harness.start(source);
        assertEachLineOnceInOrder();
        harness.close();
        write(100);
        run("cp", "-r", log.getParent(), root.resolve("disk"));
        if (underNewPath) {
            log = root.resolve("disk/app.log");
        } else {
            Files.move(log.getParent(), root.resolve("retired"));
            Files.move(root.resolve("disk"), log.getParent());
        }
        tail(log);

        assertEachLineOnceInOrder();
    }

    @Test
    void anOlderGenerationStaysUnreadWhenItGrowsOrIsCompressedLater() throws IOException {
        Files.writeString(beside("app.log.1"), "old\n");
        readAndStop(log);
        Files.writeString(beside("app.log.1"), "more\n", StandardOpenOption.APPEND);
        roll(beside("app.log.1"), "app.log.2.gz");
        roll(log, "app.log.1");
        write(10);
        harness.start(source);

        assertEachLineOnceInOrder();
    }

    @Test
    void aFileDatedInTheFutureHidesNoGeneration() throws IOException {
        Files.setLastModifiedTime(
                Files.writeString(beside("app.log.9"), "old\n"),
                FileTime.from(Instant.now().plus(Duration.ofDays(9))));
        readAndStop(log);
        roll(log, "app.log.2");
        write(10);
        roll(log, "app.log.1");
        write(10);
        harness.start(source);

        assertEachLineOnceInOrder();
    }

    @Test
    void aBackupOfTheLogIsNotRead() throws IOException {
        readAndStop(log);
        Files.copy(log, beside("app.log.20260101"));
        write(10);
        roll(log, "app.log.1");
        write(10);
        harness.start(source);

        assertEachLineOnceInOrder();
    }

    @Test
    void aNewFileWithTheBannerOfADeletedOneIsReadWhole() throws IOException {
        List<String> banner = List.of("#".repeat(600));
        write(log, banner);
        readAndStop(beside(".*[.]log"));
        write(beside("other.log"), banner);
        write(beside("other.log"), 3);
        Files.delete(log);
        harness.start(source);

        assertEachLineOnceInOrder();
    }

    @Test
    void aSubfolderThatIsMountedLateIsNotReadAgain() throws IOException {
        Path mount = Files.createDirectory(beside("mount"));
        write(mount.resolve("app.log"), 10);
        write(10);
        tail(log, "recursive=true");
        catchUp();
        harness.close();
        Files.move(mount, root.resolve("disk"));
        Files.createDirectory(mount);
        harness.start(source);
        everything();
        Files.delete(mount);
        Files.move(root.resolve("disk"), mount);
        write(mount.resolve("app.log"), 10);

        assertEachLineOnceInOrder();
    }

    @Test
    void unreadBytesThatATruncationDestroysAreCounted() throws IOException {
        write(10);
        tail(log);
        catchUp();
        Files.writeString(log, "never read\n", StandardOpenOption.APPEND);
        holdUntilScanned();
        Files.writeString(log, "");
        write(1);

        assertThat(everything()).isEqualTo(written);
        assertThat(List.of(lost("File"), lost("Byte"))).containsExactly(1L, 11L);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aCheckpointOfTheFirstReleaseResumesExactly(int rotations) throws IOException {
        Files.writeString(beside("app.log.9"), "older\n");
        roll(beside("app.log.9"), "app.log.9.gz");
        write(10);
        storeFirstVersionCheckpoint(log);
        written.clear();
        for (int i = rotations; i > 0; i--) {
            write(log, List.of("generation " + i));
            roll(log, "app.log." + i + ".gz");
        }
        write(log, List.of("current"));
        tail(log);

        assertEachLineOnceInOrder();
    }

    /** Stores that a file of less than 512 bytes has been read to its end. */
    private void storeFirstVersionCheckpoint(Path file) throws IOException {
        CRC32C crc = new CRC32C();
        crc.update(Files.readAllBytes(file));
        long size = Files.size(file);
        String note = "1 %s %d %d %d %4$d false %s"
                .formatted(
                        Files.getAttribute(file, "unix:ino"),
                        Files.getLastModifiedTime(file).toMillis(),
                        size,
                        (int) crc.getValue(),
                        file);
        harness.put(Batch.marker(new Span("1@a", 0, 0, size, note, Span.Kind.PERISHABLE)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anArchiveThatAPredecessorSentAsBytesIsNotSentAgain(boolean byFlume) throws IOException {
        Path archive = beside("app.log.1.gz");
        Files.writeString(log, "x".repeat(200) + "\n");
        roll(log, "app.log.1.gz");
        if (byFlume) {
            Files.writeString(
                    root.resolve("positions.json"),
                    "[{\"inode\":" + Files.getAttribute(archive, "unix:ino") + ",\"pos\":12,\"file\":\"" + archive
                            + "\"}]");
        } else {
            storeFirstVersionCheckpoint(archive);
        }
        write(10);
        tail(beside("app.log.*"));

        assertEachLineOnceInOrder();
    }

    @Test
    void thePositionFileAloneLeadsThroughLaterRotations() throws IOException {
        Files.writeString(log, "read\n");
        Files.writeString(
                root.resolve("positions.json"),
                "[{\"inode\":" + Files.getAttribute(log, "unix:ino") + ",\"pos\":5,\"file\":\"" + log + "\"}]");
        write(10);
        roll(log, "app.log.2");
        write(10);
        roll(log, "app.log.1.gz");
        write(10);
        tail(log);

        assertEachLineOnceInOrder();
    }

    @Test
    void thousandsOfFilesAreReadWithABoundedNumberOpen() throws IOException {
        int count = Logs.MAX_OPEN + 500;
        for (int i = 0; i < count; i++) {
            Files.writeString(beside("app-" + i + ".log"), i + "\n");
        }
        tail(beside(".*"));
        holdUntilScanned();
        assertThat(openFiles()).isEqualTo(Logs.MAX_OPEN);

        harness.clock().advance(Duration.ofMinutes(3));
        harness.pollUntil(() -> {
            for (int i = 0; i < 500; i++) {
                harness.reader().poll();
            }
            return harness.bodies().size() >= count;
        });
        assertThat(harness.bodies()).hasSize(count).doesNotHaveDuplicates();
        assertThat(openFiles()).isZero();
    }

    private long openFiles() throws IOException {
        Path descriptors = Path.of("/proc/self/fd");
        assumeTrue(Files.isDirectory(descriptors));
        try (Stream<Path> open = Files.list(descriptors)) {
            return open.filter(link -> Checkpoint.Names.targetOf(link).startsWith(log.getParent()))
                    .count();
        }
    }
}
