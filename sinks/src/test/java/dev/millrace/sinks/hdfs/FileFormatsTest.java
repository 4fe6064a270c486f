package dev.millrace.sinks.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdInputStream;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.storage.codec.Codec;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.SinkHarness;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.BinaryComparable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each format is cut back after several commits, and then read by Hadoop. */
class FileFormatsTest {
    private static final List<String> BODIES = Stream.concat(
                    IntStream.of(0, 1, 127, 128, 255, 256, 65_536, 1_100_000).mapToObj("x"::repeat),
                    Events.numbers(0, 20_000).stream())
            .toList();

    @TempDir
    Path folder;

    private String writeAndRecover(String... settings) throws Exception {
        Output output = Output.local(folder);
        Sink sink = HdfsSinkTest.sinkFor(output, settings);
        SinkHarness harness = new SinkHarness();
        try (SinkWriter writer = sink.open(harness)) {
            writer.write(Events.of(BODIES.subList(0, 10)));
            harness.commit(writer);
            harness.commit(writer);
            writer.write(Events.of(BODIES.subList(10, BODIES.size())));
            harness.commit(writer);
            writer.write(Events.of("not committed"));
            writer.prepare();
        }
        harness.deliver(sink);
        assertThat(output.names()).hasSize(1);
        return output.names().get(0);
    }

    @ParameterizedTest
    @CsvSource({
        "gzip, .gz",
        "BZip2Codec, .bz2",
        "deflate, .deflate",
        "org.apache.hadoop.io.compress.SnappyCodec, .snappy",
        "LZ4, .lz4"
    })
    void compressedStreams(String codec, String extension) throws Exception {
        assertThat(writeAndRecover("hdfs.fileType=CompressedStream", "hdfs.codeC=" + codec))
                .endsWith(extension);
        assertThat(Output.local(folder).finishedLines()).isEqualTo(BODIES);
    }

    /** Hadoop reads zstd only with its native library. */
    @Test
    void zstdStreams() throws Exception {
        String name = writeAndRecover("hdfs.fileType=CompressedStream", "hdfs.codeC=zstd");
        try (InputStream in = new ZstdInputStream(Files.newInputStream(folder.resolve(name)))) {
            assertThat(new String(in.readAllBytes(), UTF_8).lines().toList()).isEqualTo(BODIES);
        }
    }

    @ParameterizedTest
    @CsvSource({"Writable,", "Text,", "Writable, deflate", "Text, gzip", "Text, bzip2", "Writable, snappy", "Text, lz4"
    })
    void sequenceFiles(String format, String codec) throws Exception {
        String name = writeAndRecover(
                "hdfs.fileType=SequenceFile",
                "hdfs.writeFormat=" + format,
                codec == null ? "hdfs.round=false" : "hdfs.codeC=" + codec);

        List<String> bodies = new ArrayList<>();
        try (var reader = new SequenceFile.Reader(
                new Configuration(),
                SequenceFile.Reader.file(Output.local(folder).path(name)))) {
            LongWritable key = new LongWritable();
            BinaryComparable value = format.equals("Text") ? new Text() : new BytesWritable();
            while (reader.next(key, (Writable) value)) {
                assertThat(key.get()).isEqualTo(Events.TIME);
                bodies.add(new String(value.getBytes(), 0, value.getLength(), UTF_8));
            }
            assertThat(reader.isBlockCompressed()).isEqualTo(codec != null);
        }
        assertThat(bodies).isEqualTo(BODIES);
    }

    /** Version 0.1 ended a bzip2 stream at each commit, and stored no trailer. */
    @Test
    void aBzip2FileOfSeveralStreamsIsRecoveredWhole() throws Exception {
        Path file = folder.resolve("old.1.bz2.tmp");
        Files.write(file, bzip2("one\n"));
        long committed = Files.size(Files.write(file, bzip2("two\n"), StandardOpenOption.APPEND));
        Files.write(file, bzip2("not committed\n"), StandardOpenOption.APPEND);
        String row = "file,%s,.millrace-a-1,old.1.bz2.tmp,old.,1,.bz2,%s,%d,"
                .formatted(folder, Files.getAttribute(file, "unix:ino"), committed);
        SinkHarness harness = new SinkHarness();
        harness.record(new Progress(
                "files/1", List.of(List.of("store", "file://", ".millrace-a-"), List.of(row.split(",", -1)))));

        harness.deliver(
                HdfsSinkTest.sinkFor(Output.local(folder), "hdfs.fileType=CompressedStream", "hdfs.codeC=bzip2"));

        assertThat(Output.local(folder).finishedLines()).containsExactly("one", "two");
    }

    private static byte[] bzip2(String text) throws IOException {
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        try (OutputStream member = Codec.BZIP2.encode(stream, 9)) {
            member.write(text.getBytes(UTF_8));
        }
        return stream.toByteArray();
    }
}
