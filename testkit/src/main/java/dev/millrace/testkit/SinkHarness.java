package dev.millrace.testkit;

import dev.millrace.api.Batch;
import dev.millrace.api.sink.Backlog;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import java.io.IOException;
import java.util.List;

/** Stands in for the runtime around a sink. It keeps the stored progress, so a writer opened later recovers from it. */
public class SinkHarness extends TestContext implements SinkContext {
    private Progress progress = Progress.NONE;
    private Backlog backlog = Backlog.UNKNOWN;

    @Override
    public String owner() {
        return agentId();
    }

    @Override
    public Progress progress() {
        return progress;
    }

    @Override
    public void record(Progress next) throws IOException {
        progress = next;
    }

    @Override
    public Backlog backlog() {
        return backlog;
    }

    public void setBacklog(Backlog next) {
        backlog = next;
    }

    public void commit(SinkWriter writer) throws IOException, InterruptedException {
        Progress next = writer.prepare();
        if (writer.records().isPresent()) {
            writer.records().get().commit(List.of());
        }
        record(next);
        writer.publish();
    }

    /** Ends a writer as a clean stop does, but leaves it open. */
    public void finish(SinkWriter writer) throws IOException, InterruptedException {
        writer.finish();
        while (writer.wantsCommit()) {
            commit(writer);
        }
    }

    /** Opens the sink, commits each batch, and stops it cleanly. */
    public void deliver(Sink sink, Batch... batches) throws IOException, InterruptedException {
        try (SinkWriter writer = sink.open(this)) {
            for (Batch batch : batches) {
                writer.write(batch);
                commit(writer);
            }
            finish(writer);
        }
    }
}
