package dev.millrace.channels;

import dev.millrace.api.channel.Channel;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import dev.millrace.channels.file.ChronicleFraming;
import dev.millrace.channels.file.FileChannelSettings;
import dev.millrace.channels.file.SegmentFraming;
import dev.millrace.channels.memory.MemoryChannel;
import java.util.List;

/** The built-in channels. */
public final class ChannelPlugin implements Plugin {
    private final SegmentFraming framing;

    public ChannelPlugin() {
        this(new ChronicleFraming());
    }

    /** Makes file channels that store their segments with the given framing. */
    public ChannelPlugin(SegmentFraming framing) {
        this.framing = framing;
    }

    @Override
    public boolean offers(Class<?> kind) {
        return kind == Channel.class;
    }

    @Override
    public List<ComponentType<?>> types() {
        return List.of(MemoryChannel.TYPE, FileChannelSettings.file(framing), FileChannelSettings.spillable(framing));
    }
}
