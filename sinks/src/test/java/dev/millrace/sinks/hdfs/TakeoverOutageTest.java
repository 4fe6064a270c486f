package dev.millrace.sinks.hdfs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.millrace.api.takeover.FencedException;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.fs.SafeModeAction;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TakeoverOutageTest {
    @Test
    void aTakeoverWaitsOutSafeModeAndReadsALogWhoseDataNodeWasRestarted(@TempDir Path folder) throws Exception {
        HdfsCluster cluster = new HdfsCluster(folder, Scratch.port());
        Output output = cluster.newFolder();
        try (Member owner = new Member(output).open().deliver(3);
                Member heir = new Member(output).open();
                Member late = new Member(output)) {
            DistributedFileSystem hdfs = cluster.nodes().getFileSystem();
            hdfs.setSafeMode(SafeModeAction.ENTER);
            assertThatIOException()
                    .isThrownBy(() -> heir.takeOver(false, owner))
                    .withMessageContaining("safe mode");
            assertThatIOException().isThrownBy(late::open).isNotInstanceOf(FencedException.class);
            assertThat(late.degraded).as("an outage does not turn records off").isEmpty();
            hdfs.setSafeMode(SafeModeAction.LEAVE);

            cluster.nodes().restartDataNode(0, true);
            cluster.nodes().waitActive();
            cluster.nodes().waitFirstBRCompleted(0, 60_000);
            assertThatIOException()
                    .isThrownBy(() -> late.sink.audit(late.scope(), List.of()))
                    .withMessageContaining("still open");
            assertThat(late.open().takeOver(true, owner).next).isEqualTo(3);
            Member.assertHolds(output, 3);
        } finally {
            cluster.nodes().shutdown();
        }
    }
}
