package dev.millrace.api.sink;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Probe;
import dev.millrace.api.source.Upstream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** A configured sink. Making one has no side effects. */
public interface Sink extends Probe {
    /** How many events this sink gets before a balancing group moves on. It never forces a sync. */
    default int batchSize() {
        return 1;
    }

    /** What to do about it, if this sink would send a source's events back to that source. */
    default Optional<String> loopsBack(Upstream source, Predicate<String> headerChangedOnTheWay) {
        return Optional.empty();
    }

    /**
     * Recovers from {@link SinkContext#progress()}, so that the destination holds exactly what was committed, and starts
     * writing. After any failure the runtime closes the writer, waits, and opens another.
     */
    SinkWriter open(SinkContext context) throws IOException;

    /** Whether recovery takes back what was written since the last commit. */
    default boolean isExactlyOnce() {
        return false;
    }

    /**
     * Whether a commit ends all its files, so that events should stay uncommitted until the writer
     * {@linkplain SinkWriter#wantsCommit wants one}. The channel can still insist.
     */
    default boolean defersCommits() {
        return false;
    }

    /** Settings that work but are unwise, each as a sentence. */
    default List<String> advice() {
        return List.of();
    }

    /** Lines that say where some events would land. Nothing is written. */
    default List<String> preview(Batch events, Context context) throws IOException {
        return List.of();
    }
}
