package dev.millrace.api.channel;

import dev.millrace.api.Context;
import java.nio.file.Path;

/** What the runtime gives a channel. */
public interface ChannelContext extends Context {
    Path folder();
}
