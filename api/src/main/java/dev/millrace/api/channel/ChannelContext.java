package dev.millrace.api.channel;

import dev.millrace.api.Context;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;

/** What the runtime gives a channel. */
public interface ChannelContext extends Context {
    /** The folder that {@link Channel#folder} chose. It may not exist yet. */
    Path folder();

    /** Tells the runtime how to ask for the age of the oldest event that no sink has committed. The answer needs no I/O. */
    default void reportAge(Supplier<Duration> oldestEventAge) {}
}
