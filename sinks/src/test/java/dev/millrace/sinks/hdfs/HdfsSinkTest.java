package dev.millrace.sinks.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.FileSinkContract;
import dev.millrace.testkit.Output;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HdfsSinkTest extends FileSinkContract {
    @TempDir
    Path folder;

    static Sink sinkFor(Output output, String... settings) {
        List<String> basics = List.of(
                "hdfs.path=" + output.uri(),
                "hdfs.fileType=DataStream",
                "hdfs.rollInterval=0",
                "hdfs.rollSize=0",
                "hdfs.rollCount=0");
        return Components.create(Sink.class, "hdfs", Components.with(basics, settings));
    }

    @Override
    protected Output output() throws IOException {
        return Output.local(folder.resolve("out"));
    }

    @Override
    protected Sink sink() throws IOException {
        return sinkFor(output());
    }

    private static Batch to(String... folders) {
        return Events.of(folders).withHeader("to", HeaderValues.ofTexts(folders));
    }

    @Test
    void aFileEndsWithTheEventThatReachesItsSizeAndIsPublishedAtOnce() throws Exception {
        try (SinkWriter writer = sinkFor(output(), "hdfs.rollSize=10").open(harness)) {
            writer.write(Events.of("aaaa", "bbbb", "cc", "ddddddddddddddd", "eeeeeeeee"));
            writer.write(Events.of("f"));
            harness.commit(writer);

            assertThat(output().texts()).containsExactly("aaaa\nbbbb\ncc\n", "ddddddddddddddd\n", "eeeeeeeee\nf\n");
            assertThat(output().names()).noneMatch(name -> name.endsWith(".tmp"));
        }
    }

    @ParameterizedTest
    @CsvSource({"hdfs.rollInterval=10, 4", "hdfs.idleTimeout=10, 10"})
    void rollsByAgeOrIdleness(String setting, int secondsLeft) throws Exception {
        try (SinkWriter writer = sinkFor(output(), setting, "hdfs.inUsePrefix=_", "hdfs.fileSuffix=.log")
                .open(harness)) {
            writer.write(Events.of("one"));
            harness.clock().advance(Duration.ofSeconds(6));
            writer.write(Events.of("two"));
            harness.commit(writer);
            harness.clock().advance(Duration.ofSeconds(secondsLeft - 1));
            assertThat(writer.wantsCommit()).isFalse();
            assertThat(output().names()).containsExactly("_FlumeData." + Events.TIME + ".log.tmp");

            harness.clock().advance(Duration.ofSeconds(1));
            assertThat(writer.wantsCommit()).isTrue();
            harness.commit(writer);
            assertThat(output().names()).containsExactly("FlumeData." + Events.TIME + ".log");
        }
    }

    @Test
    void theLeastRecentlyUsedFileIsFinishedBeyondMaxOpenFiles() throws Exception {
        try (SinkWriter writer = sinkFor(output(), "hdfs.filePrefix=%{to}", "hdfs.maxOpenFiles=2")
                .open(harness)) {
            writer.write(to("a", "b"));
            writer.write(to("a", "c"));
            harness.commit(writer);

            assertThat(output().names())
                    .map(name -> name.replaceAll("\\d+", "N"))
                    .containsExactly("a.N.tmp", "b.N", "c.N.tmp");
        }
    }

    @Test
    void noHeaderLeadsOutOfTheFolderOrStopsTheFlow() throws Exception {
        String[] headers = {
            "..", "../../up", "/rooted", "a/./b", "nul\0", "x".repeat(5000), "d/".repeat(3000), "한".repeat(200)
        };
        harness.deliver(
                sinkFor(output(), "hdfs.path=" + output().uri() + "/%{to}", "hdfs.filePrefix=p%{to}"), to(headers));

        assertThat(output().finishedLines()).containsExactlyInAnyOrder(headers);
        assertThat(folder.toFile().list()).containsExactly("out");
    }

    @Test
    void headersAreWrittenInFlumesLayout() throws Exception {
        harness.deliver(
                sinkFor(output(), "serializer=HEADER_AND_TEXT", "serializer.appendNewline=false"),
                to("a", "b").withHeader("dc", HeaderValues.of("서울")));

        assertThat(output().texts()).containsExactly("{to=a, dc=서울} a{to=b, dc=서울} b");
    }

    @ParameterizedTest
    @CsvSource({
        "hdfs.timeZone=Asia/Soul, did you mean Asia/Seoul?",
        "hdfs.rollSize=134217728 # 128 MB, a comment needs a line of its own",
        "hdfs.codeC=gzip, set hdfs.fileType = CompressedStream",
        "hdfs.fileType=CompressedStream, needs hdfs.codeC",
        "hdfs.filePrefix=%[host], write %[localhost]",
        "hdfs.rollcount=5, did you mean hdfs.rollCount?",
        "hdfs.serializer=text, did you mean serializer?"
    })
    void mistakesSayWhatToWrite(String setting, String advice) {
        assertThatThrownBy(() -> sinkFor(output(), setting)).hasMessageContaining(advice);
    }

    @Test
    void aHeaderThatNamesAFileDoesNotStopTheFlow() throws Exception {
        try (OutputStream out = output().fileSystem().create(output().path("README"))) {
            out.write("text\n".getBytes(UTF_8));
        }
        Sink sink = sinkFor(output(), "hdfs.path=" + output().uri() + "/%{to}/below");
        Batch event = Events.of("one").withHeader("to", HeaderValues.of("README"));
        try (SinkWriter crashed = sink.open(harness)) {
            crashed.write(event);
        }
        harness.deliver(sink, event);

        assertThat(output().names()).containsExactly("README", "README_/below/FlumeData." + Events.TIME);
    }
}
