package dev.millrace.sources.spooldir;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.millrace.api.HeaderValues;
import dev.millrace.api.Span;
import dev.millrace.api.source.Source;
import dev.millrace.sources.files.FileStat;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.SourceHarness;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that are written in place. The test's clock is behind the files' times, so only it makes a file quiet. */
class GrowingFilesTest {
    private final SourceHarness harness = new SourceHarness();

    @TempDir
    Path folder;

    private Path file;

    @BeforeEach
    void name() {
        file = folder.resolve("a");
    }

    @AfterEach
    void stop() throws IOException {
        harness.close();
    }

    private void start(String... settings) throws IOException {
        harness.start(Components.create(
                Source.class, "spooldir", Components.with(List.of("spoolDir=" + folder, "pollDelay=0"), settings)));
    }

    /** Lets the source do all that it can, before and after some time passes. */
    private void pause(int seconds) throws Exception {
        for (int poll = 0; poll < 20; poll++) {
            harness.clock().advance(Duration.ofSeconds(poll == 10 ? seconds : 0));
            harness.reader().poll();
        }
    }

    private void append(String text) throws IOException {
        Files.writeString(file, text, CREATE, APPEND);
    }

    private List<Long> lost() {
        return List.of(
                harness.counter("LostFileCount").getCount(),
                harness.counter("LostByteCount").getCount());
    }

    @Test
    void aFileThatIsOpenForWritingIsNeverFinishedAndHoldsNothingUp() throws Exception {
        assumeTrue(Files.exists(Path.of("/proc/self/fd")));
        start("deletePolicy=immediate");
        try (OutputStream out = Files.newOutputStream(file)) {
            out.write("one\ntw".getBytes(UTF_8));
            pause(3600);
            Files.writeString(folder.resolve("b"), "other\n");
            pause(3600);
            assertThat(folder.toFile().list()).containsExactly("a");
            out.write("o\nlast".getBytes(UTF_8));
        }
        pause(20);
        assertThat(harness.bodies()).containsExactly("one", "other", "two", "last");
        assertThat(folder).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16", "EUC-KR"})
    void pausesAndCrashesAtAnyByteGiveEachLineOnce(String charset) throws Exception {
        List<String> lines =
                Events.numbers(0, 40).stream().map(number -> "줄 " + number).toList();
        byte[] bytes = String.join("\n", lines).getBytes(Charset.forName(charset));
        Random random = new Random(1);
        start("inputCharset=" + charset);
        harness.stallSink();
        for (int from = 0, to; from < bytes.length; from = to) {
            to = Math.min(bytes.length, from + random.nextInt(1, 16));
            Files.write(file, Arrays.copyOfRange(bytes, from, to), CREATE, APPEND);
            if (random.nextInt(3) == 0) {
                harness.crashKeeping(random.nextInt(harness.bodies().size() + 1));
                start("inputCharset=" + charset);
            }
            pause(3);
            assertThat(file).exists();
        }
        harness.resumeSink();
        pause(20);
        assertThat(harness.bodies()).isEqualTo(lines);
        assertThat(folder.resolve("a.COMPLETED")).hasBinaryContent(bytes);
        assertThat(lost()).containsOnly(0L);
    }

    @Test
    void aLastLineWithoutALineFeedComesBeforeTheNextFile() throws Exception {
        append("one\ntwo");
        Files.writeString(folder.resolve("b"), "three\n");
        start();
        pause(4);
        assertThat(harness.bodies()).containsExactly("one");
        pause(1);
        assertThat(harness.bodies()).containsExactly("one", "two", "three");
    }

    @Test
    void anotherUsersFileMustBeQuietForLonger() throws Exception {
        assumeTrue(Files.getAttribute(folder, "unix:uid").equals(0), "only root can give a file away");
        append("one\ntw");
        Files.setAttribute(file, "unix:uid", 12345);
        start();
        pause(19);
        assertThat(harness.bodies()).containsExactly("one");
        pause(1);
        assertThat(folder.resolve("a.COMPLETED")).exists();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void noByteComesTwiceWhenAWriterOutlastsTheQuietPeriod(int keptInCrash) throws Exception {
        append("one\ntwo");
        start();
        harness.stallSink();
        pause(5);
        append("\nthree\n");
        pause(1);
        if (keptInCrash == 3) {
            harness.resumeSink();
            pause(1);
        }
        harness.crashKeeping(keptInCrash);
        start();
        pause(5);
        assertThat(harness.bodies()).containsExactly("one", "two", "three");
        assertThat(folder.resolve("a.COMPLETED")).exists();
    }

    @ParameterizedTest
    @ValueSource(strings = {"trackingPolicy=rename", "trackingPolicy=tracker_dir", "deletePolicy=immediate"})
    void whatAnInvisibleWriterAddsToAFinishedFileIsRead(String policy) throws Exception {
        append("one\n");
        // A file is sought among the open ones by its name, so a link of another name hides its writer.
        try (OutputStream out = Files.newOutputStream(Files.createLink(folder.resolve(".link"), file), APPEND)) {
            start(policy);
            pause(5);
            assertThat(harness.positions()).isEmpty();
            out.write("tw".getBytes(UTF_8));
            pause(1);
            out.write("o\n".getBytes(UTF_8));
            pause(5);
        }
        assertThat(harness.bodies()).containsExactly("one", "two");
        assertThat(lost()).containsOnly(0L);
    }

    @Test
    void aFileThatIsRenamedOnceWrittenIsNotReadAgain() throws Exception {
        append("one\ntw");
        start();
        pause(1);
        append("o\n");
        Files.move(file, folder.resolve("b"));
        pause(5);
        assertThat(harness.bodies()).containsExactly("one", "two");
        assertThat(folder.toFile().list()).containsExactly("b.COMPLETED");
    }

    @Test
    void aFileThatIsReplacedStillGivesItsLastLine() throws Exception {
        append("one\ntwo");
        start();
        pause(1);
        Files.move(Files.writeString(folder.resolve(".next"), "three\n"), file, StandardCopyOption.REPLACE_EXISTING);
        pause(1);
        Files.writeString(file, "written over\n");
        pause(1);
        assertThat(harness.bodies()).containsExactly("one", "two", "three", "written over");
        assertThat(lost()).containsOnly(0L);
    }

    @Test
    void bytesThatVanishUnreadAreCounted() throws Exception {
        append("one\ntwo");
        Path queued = Files.writeString(folder.resolve("b"), "three\n");
        start();
        harness.read(1);
        Files.delete(queued);
        append("!");
        pause(1);
        assertThat(lost()).containsExactly(1L, 6L);
        harness.close();
        Files.delete(file);
        start();
        assertThat(lost().get(0)).isEqualTo(2);
    }

    @Test
    void aHalfWrittenAvroContainerIsNotSetAside() throws Exception {
        ByteArrayOutputStream container = new ByteArrayOutputStream();
        int firstBlockEnd;
        try (var writer =
                new DataFileWriter<>(new GenericDatumWriter<>()).create(Schema.create(Schema.Type.STRING), container)) {
            writer.append("a");
            firstBlockEnd = (int) writer.sync();
            writer.append("bc");
        }
        byte[] bytes = container.toByteArray();
        start("deserializer=avro");
        int from = 0;
        for (int to : new int[] {firstBlockEnd, bytes.length - 5, bytes.length}) {
            Files.write(file, Arrays.copyOfRange(bytes, from, to), CREATE, APPEND);
            from = to;
            pause(3);
        }
        pause(5);
        assertThat(harness.bodies()).containsExactly("\2a", "\4bc");
        assertThat(folder.resolve("a.COMPLETED")).exists();
    }

    @Test
    void notesAndMarksOfVersionOneStillCount() throws Exception {
        append("one\ntwo");
        FileStat begun = FileStat.of(file);
        String note = "spool-1 " + begun.inode() + " 7 " + begun.modified() + " " + file;
        harness.put(Events.of("one")
                .at(new Span("s", 0, 0, 1, note, Span.Kind.RETAINED), HeaderValues.ofNumbers(new long[1])));
        FileStat done = FileStat.of(Files.writeString(folder.resolve("b"), "done\n"));
        Files.writeString(
                Files.createDirectory(folder.resolve(".flumespool")).resolve("b.COMPLETED"), "1 5 " + done.modified());
        start("trackingPolicy=tracker_dir");
        pause(5);
        assertThat(harness.bodies()).containsExactly("one", "two");
        assertThat(harness.positions()).isEmpty();
    }

    @Test
    void aFileThatIsRenamedWhileItsEventsWaitIsNotReadAgain() throws Exception {
        append("one\n");
        start();
        harness.stallSink();
        pause(5);
        Files.move(file, folder.resolve("b"));
        pause(1);
        harness.resumeSink();
        pause(1);
        assertThat(harness.bodies()).containsExactly("one");
        assertThat(folder.toFile().list()).containsExactly("b.COMPLETED");
    }

    @Test
    void aBlobIsReadOnlyOnceItsFileIsCompleteAndALargerOneIsSetAside() throws Exception {
        start(
                "deserializer=org.apache.flume.sink.solr.morphline.BlobDeserializer$Builder",
                "deserializer.maxBlobLength=8");
        append("one\n");
        pause(1);
        append("two\n");
        Files.writeString(folder.resolve("large"), "123456789");
        Files.createFile(folder.resolve("empty"));
        pause(1);
        assertThat(harness.bodies()).isEmpty();

        pause(20);
        assertThat(harness.bodies()).containsExactlyInAnyOrder("one\ntwo\n", "");
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("a.COMPLETED", "empty.COMPLETED", "large.FAILED");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void whatIsAddedToABlobAfterACrashComesOnce(int kept) throws Exception {
        start("deserializer=BLOB");
        harness.stallSink();
        append("one");
        pause(20);
        harness.crashKeeping(kept);
        append("two");
        start("deserializer=BLOB");
        pause(20);
        pause(20);
        assertThat(String.join("", harness.bodies())).isEqualTo("onetwo");
        assertThat(folder.toFile().list()).containsExactly("a.COMPLETED");
    }
}
