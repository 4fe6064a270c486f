package dev.millrace.api.takeover;

import java.io.IOException;
import java.util.List;

/**
 * The part of a {@link dev.millrace.api.sink.SinkWriter} that stores each commit at the destination, which then decides
 * what was delivered. The writer's own thread makes all calls.
 *
 * <p>From the moment that {@code Sink.open} returns, an heir must be able to find this writer and fence it.
 */
public interface CommitRecords {
    /**
     * Makes the writer's last {@code prepare} take effect, atomically with these deliveries. They are merged into those
     * that are recorded already. The list is empty if the channel has no shared source.
     *
     * @throws IOException if the outcome is unknown. The next {@code Sink.open} finds it out.
     */
    void commit(List<Delivery> deliveries) throws IOException, InterruptedException;

    /**
     * Fences the predecessors of some streams unless they left cleanly, finishes their output, and returns what is
     * recorded of these lineages, by this agent too. It passes over locations that belong to another destination.
     *
     * <p>The writer has no uncommitted events during the call. Several agents may take over from the same predecessor at
     * once, and each may be killed at any step. The call must succeed even if this writer has been fenced meanwhile.
     */
    List<Delivery> takeOver(List<Ownership> streams) throws IOException, InterruptedException;
}
