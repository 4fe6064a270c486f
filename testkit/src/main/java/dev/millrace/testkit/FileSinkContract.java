package dev.millrace.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.sink.Finisher;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** The tests that every exactly-once file sink must pass. */
public abstract class FileSinkContract {
    protected final SinkHarness harness = new SinkHarness();

    /** Returns the output folder, which must stay the same throughout one test. */
    protected abstract Output output() throws IOException;

    /** A sink that writes lines to the output, and does not roll. */
    protected abstract Sink sink() throws IOException;

    @Test
    public void aCleanStopLeavesFinishedFilesAndNoProgress() throws Exception {
        harness.deliver(sink(), Events.of("one", ""), Events.of("둘"));

        assertThat(output().finishedLines()).containsExactly("one", "", "둘");
        assertThat(harness.progress()).isEqualTo(Progress.NONE);
    }

    @Test
    public void noEventsMakeNoFile() throws Exception {
        harness.deliver(sink());

        assertThat(output().names()).isEmpty();
    }

    @Test
    public void recoveryCutsWhatWasPreparedButNotCommitted() throws Exception {
        try (SinkWriter writer = sink().open(harness)) {
            writer.write(Events.of("committed"));
            harness.commit(writer);
            writer.write(Events.of("not committed"));
            writer.prepare();
        }
        harness.deliver(sink(), Events.of("later"));

        assertThat(output().finishedLines()).containsExactlyInAnyOrder("committed", "later");
    }

    @Test
    public void recoveryDeletesAFileThatWasNeverCommitted() throws Exception {
        try (SinkWriter writer = sink().open(harness)) {
            writer.write(Events.of("not committed"));
            writer.prepare();
        }
        assertThat(output().names()).hasSize(1);
        harness.deliver(sink());

        assertThat(output().names()).isEmpty();
    }

    @Test
    public void agentsThatShareAFolderAndAClockLeaveEachOtherAlone() throws Exception {
        SinkHarness other = new SinkHarness();
        try (SinkWriter theirs = sink().open(other)) {
            theirs.write(Events.of("theirs"));
            other.commit(theirs);
            try (SinkWriter ours = sink().open(harness)) {
                ours.write(Events.of("ours"));
                harness.record(ours.prepare());
            }
            harness.deliver(sink(), Events.of("ours again"));
            theirs.write(Events.of("theirs again"));
            other.commit(theirs);
            other.finish(theirs);
        }

        assertThat(output().finishedLines()).containsExactlyInAnyOrder("theirs", "theirs again", "ours", "ours again");
    }

    @Test
    public void theFilesOfARemovedSinkCanBeFinished() throws Exception {
        try (SinkWriter writer = sink().open(harness)) {
            writer.write(Events.of("committed"));
            harness.commit(writer);
            writer.write(Events.of("not committed"));
            writer.prepare();
        }
        Components.create(Finisher.class, harness.progress().format()).finish(harness.progress(), harness.scheduler());

        assertThat(output().finishedLines()).containsExactly("committed");
    }
}
