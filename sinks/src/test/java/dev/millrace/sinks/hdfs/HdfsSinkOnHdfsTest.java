package dev.millrace.sinks.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.FileSinkContract;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.Output;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HdfsSinkOnHdfsTest extends FileSinkContract {
    private Output output;

    @BeforeEach
    void chooseFolder() throws IOException {
        output = HdfsCluster.shared().newFolder();
    }

    @Override
    protected Output output() {
        return output;
    }

    @Override
    protected Sink sink() {
        return HdfsSinkTest.sinkFor(output, "hdfs.fileType=CompressedStream", "hdfs.codeC=gzip");
    }

    @Test
    void committedLinesAreReadableInTheOpenFileAndColonsAreEscaped() throws Exception {
        try (SinkWriter writer = HdfsSinkTest.sinkFor(output, "hdfs.filePrefix=%H:%M", "hdfs.timeZone=UTC")
                .open(harness)) {
            writer.write(Events.of("one"));
            harness.commit(writer);

            assertThat(output.names()).containsExactly("07%3A08." + Events.TIME + ".tmp");
            assertThat(output.texts()).containsExactly("one\n");
        }
    }

    @Test
    void aHungNameNodeTimesOutAndTheRetryWritesEachLineOnce() throws Exception {
        Sink sink = HdfsSinkTest.sinkFor(output, "hdfs.callTimeout=2000");
        try (SinkWriter writer = sink.open(harness)) {
            writer.write(Events.of("one"));
            harness.commit(writer);
            writer.write(Events.of("two"));
            Lock nameNode = HdfsCluster.shared()
                    .nodes()
                    .getNamesystem()
                    .getFsLockForTests()
                    .writeLock();
            nameNode.lock();
            try {
                assertThatThrownBy(writer::finish).hasMessageContaining("did not answer within 2000 ms");
            } finally {
                nameNode.unlock();
            }
        }
        harness.deliver(sink, Events.of("two"));

        assertThat(output.finishedLines()).containsExactly("one", "two");
    }

    @Test
    void aHeaderThatNamesAFileDoesNotStopTheFlow() throws Exception {
        try (OutputStream out = output().fileSystem().create(output().path("README"))) {
            out.write("text\n".getBytes(UTF_8));
        }
        Sink sink = HdfsSinkTest.sinkFor(output(), "hdfs.path=" + output().uri() + "/%{to}/below");
        Batch event = Events.of("one").withHeader("to", HeaderValues.of("README"));
        try (SinkWriter crashed = sink.open(harness)) {
            crashed.write(event);
        }
        harness.deliver(sink, event);

        assertThat(output().names()).containsExactly("README", "README_/below/FlumeData." + Events.TIME);
    }
}
