package dev.millrace.api.sink;

import dev.millrace.api.Scheduler;
import java.io.IOException;

/**
 * Completes the output of a sink that was removed from the config. It is registered under a {@link Progress#format()}.
 */
public interface Finisher {
    /** Must be idempotent, because it is called again if a crash interrupts it. */
    void finish(Progress progress, Scheduler scheduler) throws IOException;
}
