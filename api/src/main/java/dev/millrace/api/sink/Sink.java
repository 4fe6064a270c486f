package dev.millrace.api.sink;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Probe;
import dev.millrace.api.source.Upstream;
import dev.millrace.api.takeover.CommitRecords;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Predecessor;
import dev.millrace.api.takeover.RecordScope;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** A configured sink. Creating one must have no side effects. */
public interface Sink extends Probe {
    /** Returns how many events a load-balancing group gives this sink before it moves on. This never forces a sync. */
    default int batchSize() {
        return 1;
    }

    /** Returns an error message if this sink would send the events of a source back to that source. */
    default Optional<String> loopsBack(Upstream source, Predicate<String> headerChangedOnTheWay) {
        return Optional.empty();
    }

    /**
     * Recovers from {@link SinkContext#progress()}, so that the destination holds exactly what was committed, and starts
     * writing. After any failure the runtime closes the writer, waits, and opens another.
     */
    SinkWriter open(SinkContext context) throws IOException;

    /**
     * Says where this sink would keep its {@link CommitRecords}, in a short text without secrets or white space, by which
     * another agent's sink can find them. It does no I/O. Empty if the sink never keeps any.
     */
    default Optional<String> recordLocation(RecordScope scope) {
        return Optional.empty();
    }

    /**
     * Why a sink cannot keep the {@link CommitRecords} that its settings ask for.
     *
     * @param reason what it would tell {@link SinkContext#degraded}
     * @param isExactlyOnce what {@link Sink#isExactlyOnce} would say of the sink without them
     */
    record Degradation(String reason, boolean isExactlyOnce) {}

    /**
     * Tries, for {@code check --connect}, whether the destination lets this sink keep its records, and leaves nothing
     * behind. It is called only after {@link #probe} has succeeded, for a sink that has a {@link #recordLocation}. The
     * scope's agent id and owner are made up, so that no running agent is fenced.
     *
     * @return empty if the sink can keep them
     * @throws IOException if that cannot be found out, or if the sink would refuse to run without them
     */
    default Optional<Degradation> probeRecords(RecordScope scope) throws IOException {
        return Optional.empty();
    }

    /**
     * Reads what all agents of a group have recorded at this sink's destination. It changes nothing.
     *
     * @param predecessors the group's present owners and their predecessors, as far as the source could name them
     */
    default List<Delivery> audit(RecordScope scope, List<Predecessor> predecessors) throws IOException {
        return List.of();
    }

    /** Returns whether recovery undoes everything that was written since the last commit. */
    default boolean isExactlyOnce() {
        return false;
    }

    /**
     * Returns whether each commit closes all of the sink's files. If so, the runtime delays commits until the writer
     * {@linkplain SinkWriter#wantsCommit asks for one} or the channel needs one.
     */
    default boolean defersCommits() {
        return false;
    }

    /**
     * Returns whether the sink may be fed by a source that cannot replay through a channel that is not durable. One that defers
     * commits holds such events in memory for minutes, so by default it may not.
     */
    default boolean acceptsVolatileEvents() {
        return !defersCommits();
    }

    /** Returns a warning for each setting that is valid but unwise. */
    default List<String> advice() {
        return List.of();
    }

    /** Describes where the events would be written, without writing anything. */
    default List<String> preview(Batch events, Context context) throws IOException {
        return List.of();
    }
}
