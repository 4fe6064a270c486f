package dev.millrace.sinks.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.SinkHarness;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Something else deletes, moves, replaces or truncates a sink's unfinished files. */
class DisturbedFilesTest {
    enum Target {
        LOCAL,
        HDFS,
        FILE_ROLL
    }

    private final SinkHarness harness = new SinkHarness();
    private Output output;

    @TempDir
    Path folder;

    private Sink sink(Target target, String... settings) throws IOException {
        output = target == Target.HDFS ? HdfsCluster.shared().newFolder() : Output.local(folder.resolve("out"));
        return target == Target.FILE_ROLL
                ? Components.create(Sink.class, "file_roll", "sink.directory=" + folder.resolve("out"))
                : HdfsSinkTest.sinkFor(output, settings);
    }

    private SinkWriter withOneCommitted(Sink sink) throws Exception {
        SinkWriter writer = sink.open(harness);
        writer.write(Events.of("one"));
        harness.commit(writer);
        return writer;
    }

    private void deleteFolder() throws IOException {
        assertThat(output.fileSystem().delete(output.path(""), true)).isTrue();
    }

    private void assertRefusesToCommit(SinkWriter writer) {
        assertThatIOException()
                .isThrownBy(() -> {
                    writer.write(Events.of("two"));
                    writer.prepare();
                })
                .withMessageContaining("something else");
    }

    private void assertLost(long files, long bytes) {
        assertThat(harness.counter("LostFileCount").getCount()).isEqualTo(files);
        assertThat(harness.counter("LostByteCount").getCount()).isEqualTo(bytes);
    }

    @ParameterizedTest
    @EnumSource
    void eventsAfterADeletionGoToANewFile(Target target) throws Exception {
        Sink sink = sink(target);
        try (SinkWriter writer = withOneCommitted(sink)) {
            deleteFolder();
            assertRefusesToCommit(writer);
        }
        harness.deliver(sink, Events.of("two"));
        harness.deliver(sink);
        assertThat(output.finishedLines()).containsExactly("two");
        assertLost(1, 4);
    }

    @ParameterizedTest
    @EnumSource
    void aReplacementIsLeftAlone(Target target) throws Exception {
        Sink sink = sink(target);
        String name;
        try (SinkWriter writer = withOneCommitted(sink)) {
            name = output.names().get(0);
            deleteFolder();
            try (OutputStream theirs = output.fileSystem().create(output.path(name))) {
                theirs.write("1234567\n".getBytes(UTF_8));
            }
            assertRefusesToCommit(writer);
        }
        harness.deliver(sink, Events.of("two"));
        assertThat(output.text(name)).isEqualTo("1234567\n");
        assertThat(output.texts()).containsExactlyInAnyOrder("1234567\n", "two\n");
        assertLost(1, 4);
    }

    @ParameterizedTest
    @CsvSource({"LOCAL, 0", "LOCAL, 2", "HDFS, 0", "HDFS, 2", "FILE_ROLL, 0"})
    void aMovedFileEndsAtItsLastCommit(Target target, int rollCount) throws Exception {
        Sink sink = sink(
                target,
                "hdfs.fileType=CompressedStream",
                "hdfs.codeC=bzip2",
                "hdfs.emptyInUseSuffix=true",
                "hdfs.rollCount=" + rollCount);
        Output moved = new Output(output.fileSystem(), output.uri() + "-moved");
        try (SinkWriter writer = withOneCommitted(sink)) {
            output.fileSystem().rename(output.path(""), moved.path(""));
            assertRefusesToCommit(writer);
        }
        harness.deliver(sink, Events.of("two"));
        assertThat(moved.finishedLines()).containsExactly("one");
        assertThat(output.finishedLines()).containsExactly("two");
        assertLost(1, moved.bytes() - (target == Target.FILE_ROLL ? 0 : 10)); // The trailer holds no events.
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "FILE_ROLL"})
    void aTruncatedFileGetsNoHole(Target target) throws Exception {
        Sink sink = sink(target);
        try (SinkWriter writer = withOneCommitted(sink)) {
            Files.write(folder.resolve("out").resolve(output.names().get(0)), new byte[0]);
            assertRefusesToCommit(writer);
        }
        harness.deliver(sink, Events.of("two"));
        assertThat(output.finishedLines()).containsExactly("two");
        assertLost(1, 4);
    }

    @ParameterizedTest
    @EnumSource
    void aDeletionWhileTheAgentIsDownIsCounted(Target target) throws Exception {
        Sink sink = sink(target);
        withOneCommitted(sink).close();
        deleteFolder();
        harness.deliver(sink);
        assertLost(1, 4);
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "FILE_ROLL"})
    void anotherFileWithTheSameNameAndInodeIsLeftWhole(Target target) throws Exception {
        Sink sink = sink(target);
        withOneCommitted(sink).close();
        Path file = LocalFiles.list(folder.resolve("out")).get(0);
        // Writing in place keeps the inode on any file system. On ext4, deleting and creating the file often does too.
        Files.writeString(file, "somebody else's text\n");
        harness.deliver(sink);
        assertThat(file).hasContent("somebody else's text\n");
        assertLost(1, 4);
    }

    @ParameterizedTest
    @EnumSource
    void aClosedFileThatIsDeletedBeforeItsCommitIsWrittenAgain(Target target) throws Exception {
        Sink sink = sink(target);
        try (SinkWriter writer = sink.open(harness)) {
            writer.write(Events.of("one"));
            writer.finish();
            deleteFolder();
            assertThatIOException().isThrownBy(writer::prepare).withMessageContaining("something else");
        }
        harness.deliver(sink, Events.of("one"));
        assertThat(output.finishedLines()).containsExactly("one");
        assertLost(0, 0);
    }

    @ParameterizedTest
    @CsvSource({"LOCAL, DataStream", "HDFS, DataStream", "FILE_ROLL, DataStream", "LOCAL, Parquet", "HDFS, Parquet"})
    void aDeletionBetweenCommitAndPublishIsCounted(Target target, String fileType) throws Exception {
        Path records = Files.writeString(
                folder.resolve("records.yml"), "parser: {type: csv, columns: [{name: word, type: string}]}");
        List<String> settings = fileType.equals("Parquet") ? List.of("records=" + records) : List.of();
        Sink sink = sink(target, Components.with(settings, "hdfs.fileType=" + fileType));
        long bytes;
        try (SinkWriter writer = sink.open(harness)) {
            writer.write(Events.of("one"));
            writer.finish();
            harness.record(writer.prepare());
            bytes = output.bytes();
            deleteFolder();
            assertThatIOException().isThrownBy(writer::publish);
        }
        harness.deliver(sink);
        assertLost(1, bytes);
    }

    @ParameterizedTest
    @EnumSource
    void aFinishedFileThatAReaderTookIsNoLoss(Target target) throws Exception {
        Sink sink = sink(target);
        try (SinkWriter crashed = withOneCommitted(sink)) {
            crashed.finish();
            harness.commit(crashed);
        }
        deleteFolder();
        harness.deliver(sink);
        assertLost(0, 0);
    }
}
