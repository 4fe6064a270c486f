package dev.millrace.api.channel;

import dev.millrace.api.Context;
import java.nio.file.Path;

/** What the runtime gives a channel. */
public interface ChannelContext extends Context {
    /** The folder that {@link Channel#folder} chose. It may not exist yet. */
    Path folder();
}
