package dev.millrace.api.sink;

import dev.millrace.api.Scheduler;
import java.io.IOException;

/**
 * Completes the output of a sink that was removed from the config. It is registered under a {@link Progress#format()}.
 */
public interface Finisher {
    /** Fences the writer that prepared this progress, and says whether its commit took effect at the destination. */
    default boolean tookEffect(Progress inDoubt, Scheduler scheduler) throws IOException {
        return false;
    }

    /** Must be idempotent, because it is called again if a crash interrupts it. */
    void finish(Progress progress, Scheduler scheduler) throws IOException;
}
