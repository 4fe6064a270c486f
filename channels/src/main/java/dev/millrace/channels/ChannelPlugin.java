package dev.millrace.channels;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import dev.millrace.channels.file.FileChannelSettings;
import dev.millrace.channels.memory.MemoryChannel;
import java.util.List;

/** The built-in channels. */
public final class ChannelPlugin implements Plugin {
    @Override
    public List<ComponentType<?>> types() {
        return List.of(MemoryChannel.TYPE, FileChannelSettings.FILE, FileChannelSettings.SPILLABLE);
    }
}
