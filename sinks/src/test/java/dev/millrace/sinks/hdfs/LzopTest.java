package dev.millrace.sinks.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.Installed;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.SinkHarness;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LzopTest {
    @TempDir
    Path folder;

    @Test
    void theLzopCommandReadsFinishedAndRecoveredFiles() throws Exception {
        Installed.require("lzop");
        SinkHarness harness = new SinkHarness();
        Sink sink = HdfsSinkTest.sinkFor(Output.local(folder), "hdfs.fileType=CompressedStream", "hdfs.codeC=lzop");
        try (SinkWriter writer = sink.open(harness)) {
            writer.write(Events.of(Events.numbers(0, 100_000)));
            harness.commit(writer);
            writer.write(Events.of("not committed"));
            writer.prepare();
        }
        harness.clock().advance(Duration.ofSeconds(1));
        harness.deliver(sink, Events.of("100000"), Events.of(Events.numbers(100_001, 100_500)));

        List<String> lines = new ArrayList<>();
        for (Path file : LocalFiles.list(folder)) {
            Process lzop = new ProcessBuilder("lzop", "-dc", file.toString())
                    .redirectErrorStream(true)
                    .start();
            lines.addAll(lzop.inputReader(UTF_8).lines().toList());
            assertThat(lzop.waitFor()).isZero();
        }
        assertThat(lines).isEqualTo(Events.numbers(0, 100_500));
    }
}
