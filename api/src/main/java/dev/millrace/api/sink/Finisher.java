package dev.millrace.api.sink;

import dev.millrace.api.Scheduler;
import java.io.IOException;

/** Completes the output of a sink that is no longer in the config. Its type's name is a {@link Progress#format()}. */
public interface Finisher {
    /** May be interrupted by a crash at any point, and is then called again. */
    void finish(Progress progress, Scheduler scheduler) throws IOException;
}
