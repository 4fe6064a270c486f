package dev.millrace.sinks.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Batch;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.codec.Codec;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.SinkHarness;
import io.airlift.compress.bzip2.BZip2HadoopStreams;
import io.airlift.compress.deflate.JdkDeflateHadoopStreams;
import io.airlift.compress.gzip.JdkGzipHadoopStreams;
import io.airlift.compress.hadoop.HadoopStreams;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import io.airlift.compress.lzo.LzopHadoopStreams;
import io.airlift.compress.snappy.SnappyHadoopStreams;
import io.airlift.compress.zstd.ZstdHadoopStreams;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Files of several commits are read by aircompressor, the library with which Trino decompresses them. */
class TrinoReadersTest {
    private static final int SYNC_BYTES = 16;
    private static final List<List<String>> COMMITS = List.of(
            List.of("one"),
            Events.numbers(0, 20_000),
            List.of("x".repeat(1_100_000), noise(300_000)),
            List.of("", "last"));

    /** One file is finished by recovery and one by a clean stop, and each holds every commit. */
    private static final List<String> LINES = Stream.concat(COMMITS.stream(), COMMITS.stream())
            .flatMap(List::stream)
            .toList();

    @TempDir
    Path folder;

    private static String noise(int length) {
        return new String(new Random(1).ints(length, '!', '~').toArray(), 0, length);
    }

    @ParameterizedTest
    @EnumSource(names = {"GZIP", "BZIP2", "DEFLATE", "SNAPPY", "LZ4", "ZSTD", "LZOP"})
    void compressedStreams(Codec codec) throws Exception {
        List<String> lines = new ArrayList<>();
        for (Path file : write("hdfs.fileType=CompressedStream", "hdfs.codeC=" + codec)) {
            new String(decompress(codec, Files.readAllBytes(file)), UTF_8)
                    .lines()
                    .forEach(lines::add);
        }
        assertThat(lines.size()).isEqualTo(LINES.size());
        assertThat(lines).isEqualTo(LINES);
    }

    @ParameterizedTest
    @EnumSource(names = {"GZIP", "BZIP2", "DEFLATE", "SNAPPY", "LZ4", "ZSTD"})
    void sequenceFiles(Codec codec) throws Exception {
        List<String> values = new ArrayList<>();
        for (Path file : write("hdfs.fileType=SequenceFile", "hdfs.writeFormat=Text", "hdfs.codeC=" + codec)) {
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(Files.readAllBytes(file)));
            in.skipNBytes(4); // The magic and the version.
            Text.readString(in);
            Text.readString(in);
            in.skipNBytes(2); // The compression flags.
            assertThat(reader(codec).getHadoopCodecName()).contains(Text.readString(in));
            in.skipNBytes(Integer.BYTES + SYNC_BYTES);
            while (in.available() > 0) {
                values.addAll(readBlock(codec, in));
            }
        }
        assertThat(values.size()).isEqualTo(LINES.size());
        assertThat(values).isEqualTo(LINES);
    }

    private static List<String> readBlock(Codec codec, DataInputStream in) throws IOException {
        in.skipNBytes(Integer.BYTES + SYNC_BYTES);
        int records = WritableUtils.readVInt(in);
        byte[][] parts = new byte[4][];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = decompress(codec, in.readNBytes(WritableUtils.readVInt(in)));
        }
        assertThat(parts[1]).as("keys").hasSize(records * Long.BYTES);
        DataInputStream texts = new DataInputStream(new ByteArrayInputStream(parts[3]));
        List<String> values = new ArrayList<>();
        while (texts.available() > 0) {
            values.add(Text.readString(texts));
        }
        return values;
    }

    private List<Path> write(String... settings) throws Exception {
        Sink sink = HdfsSinkTest.sinkFor(Output.local(folder), settings);
        SinkHarness harness = new SinkHarness();
        try (SinkWriter crashed = sink.open(harness)) {
            for (List<String> commit : COMMITS) {
                crashed.write(Events.of(commit));
                harness.commit(crashed);
            }
            crashed.write(Events.of("not committed"));
            crashed.prepare();
        }
        harness.clock().advance(Duration.ofSeconds(1));
        harness.deliver(sink, COMMITS.stream().map(Events::of).toArray(Batch[]::new));
        return LocalFiles.list(folder);
    }

    private static byte[] decompress(Codec codec, byte[] compressed) throws IOException {
        try (InputStream in = reader(codec).createInputStream(new ByteArrayInputStream(compressed))) {
            // Not readAllBytes, which asks for zero bytes at times. The deflate reader then never returns.
            ByteArrayOutputStream plain = new ByteArrayOutputStream();
            in.transferTo(plain);
            return plain.toByteArray();
        }
    }

    private static HadoopStreams reader(Codec codec) {
        return switch (codec) {
            case GZIP -> new JdkGzipHadoopStreams();
            case BZIP2 -> new BZip2HadoopStreams();
            case DEFLATE -> new JdkDeflateHadoopStreams();
            case SNAPPY -> new SnappyHadoopStreams();
            case LZ4 -> new Lz4HadoopStreams();
            case ZSTD -> new ZstdHadoopStreams();
            case LZOP -> new LzopHadoopStreams();
            default -> throw new AssertionError(codec);
        };
    }
}
