package dev.millrace.sinks.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SinkHarness;
import io.airlift.compress.lzo.LzopHadoopStreams;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataNodeOutageTest {
    @TempDir
    Path folder;

    @Test
    void writingAndRecoveryGoOnWhileOneOfThreeDataNodesIsDown() throws Exception {
        HdfsCluster cluster = new HdfsCluster(folder, Scratch.port(), 3);
        try {
            Output output = cluster.newFolder();
            Sink sink = HdfsSinkTest.sinkFor(output, "hdfs.fileType=CompressedStream", "hdfs.codeC=lzop");
            SinkHarness harness = new SinkHarness();
            try (SinkWriter crashed = sink.open(harness)) {
                crashed.write(Events.of("one"));
                harness.commit(crashed);
                cluster.nodes().stopDataNode(0);
                crashed.write(Events.of("two"));
                harness.commit(crashed);
                crashed.write(Events.of("not committed"));
                crashed.prepare();
            }

            harness.deliver(sink, Events.of("three"));

            assertThat(output.names()).allMatch(name -> name.endsWith(".lzo"));
            assertThat(textOf(output)).isEqualTo("one\ntwo\nthree\n");
        } finally {
            cluster.nodes().shutdown();
        }
    }

    private static String textOf(Output output) throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        for (String name : output.names()) {
            try (InputStream in = new LzopHadoopStreams()
                    .createInputStream(output.fileSystem().open(output.path(name)))) {
                in.transferTo(text);
            }
        }
        return text.toString(UTF_8);
    }
}
