package dev.millrace.sinks.hdfs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.HeaderValues;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.sinks.files.FileSink;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.SinkHarness;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stops the commit protocol at each of its steps, and the recovery from there at each of its own. */
class CommitProtocolTest {
    private static final List<String> LINES = Events.numbers(0, 9);

    @TempDir
    Path folder;

    /** A channel of numbered events, which go to two folders, and a sink on it that can die. */
    private static final class Flow extends SinkHarness {
        final CrashPoints points = new CrashPoints();
        final FileSink sink;
        int committed;

        Flow(Output output, String format) {
            sink = (FileSink) HdfsSinkTest.sinkFor(
                    output,
                    Components.with(
                            List.of(format.split(" ", -1)),
                            "hdfs.path=" + output.uri() + "/%{to}",
                            "hdfs.rollCount=4"));
        }

        @Override
        public void record(Progress next) throws IOException {
            points.step();
            super.record(next);
        }

        /** Says whether the run came to its end before that many steps were up. */
        boolean run(int steps, boolean onlyRecover) throws Exception {
            points.crashAfter(steps);
            try (SinkWriter writer = sink.open(this, points.stores())) {
                while (!onlyRecover && committed < LINES.size()) {
                    writer.write(Events.of(LINES.subList(committed, committed + 3))
                            .withHeader("to", HeaderValues.ofTexts(new String[] {"a", "b", "a"})));
                    record(writer.prepare());
                    committed += 3;
                    writer.publish();
                }
                finish(writer);
                return true;
            } catch (CrashPoints.Crash e) {
                return false;
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "hdfs.fileType=DataStream",
                "hdfs.fileType=CompressedStream hdfs.codeC=gzip",
                "hdfs.emptyInUseSuffix=true"
            })
    void onTheLocalDisk(String format) throws Exception {
        int crashes = 0;
        boolean survived = false;
        for (int step = 0; !survived; step++) {
            boolean recovered = false;
            for (int recoveryStep = 0; !recovered; recoveryStep++, crashes++) {
                Output output = Output.local(folder.resolve(step + "-" + recoveryStep));
                Flow flow = new Flow(output, format);
                survived = flow.run(step, false);
                recovered = flow.run(recoveryStep, true);
                verify(flow, output);
            }
        }
        assertThat(crashes).isGreaterThan(100);
    }

    /** Side by side, since each recovery waits for DataNode heartbeats. */
    @ParameterizedTest
    @ValueSource(strings = {"hdfs.fileType=DataStream", "hdfs.fileType=CompressedStream hdfs.codeC=gzip"})
    void onHdfs(String format) throws Exception {
        List<Callable<Boolean>> runs = IntStream.range(0, 40)
                .<Callable<Boolean>>mapToObj(step -> () -> {
                    Output output = HdfsCluster.shared().newFolder();
                    Flow flow = new Flow(output, format);
                    boolean survived = flow.run(step, false);
                    flow.run(step % 5, true);
                    verify(flow, output);
                    return survived;
                })
                .toList();
        ExecutorService threads = Executors.newFixedThreadPool(20);
        List<Boolean> survived = new ArrayList<>();
        for (Future<Boolean> run : threads.invokeAll(runs)) {
            survived.add(run.get());
        }
        threads.shutdown();
        assertThat(survived)
                .as("the steps reach past the end of the protocol")
                .startsWith(false)
                .endsWith(true);
    }

    private static void verify(Flow flow, Output output) throws Exception {
        assertThat(flow.run(Integer.MAX_VALUE, true)).isTrue();
        assertThat(output.finishedLines())
                .as(output.uri())
                .containsExactlyInAnyOrderElementsOf(LINES.subList(0, flow.committed));
        assertThat(flow.run(Integer.MAX_VALUE, false)).isTrue();
        assertThat(output.finishedLines()).as(output.uri()).containsExactlyInAnyOrderElementsOf(LINES);
        assertThat(flow.counter("LostFileCount").getCount()).isZero();
    }
}
