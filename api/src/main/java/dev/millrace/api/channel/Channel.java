package dev.millrace.api.channel;

import dev.millrace.api.Batch;
import dev.millrace.api.Probe;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The checked settings of a channel. Creating one has no side effects; {@link #open} starts it. */
public interface Channel extends Probe {
    /** Whether the channel's events survive a crash, so that the sinks need not drain it before a stop. */
    default boolean isDurable() {
        return false;
    }

    /** The largest batch size that a source or sink on this channel may be configured with. */
    int transactionCapacity();

    /**
     * Returns the folder for this channel's data. The folder identifies the channel when an edit of the config renames it.
     *
     * @param offered a folder in the agent's state that belongs to this channel's name
     */
    default Path folder(Path offered) {
        return offered;
    }

    /** Returns the parts that move the events to and from a server, if the channel keeps them on one. */
    default Optional<Relay> relay() {
        return Optional.empty();
    }

    /** Reads the channel of a stopped agent, verifies it, and passes its undelivered events to {@code backlog} in order. */
    ChannelReport inspect(Path folder, Consumer<Batch> backlog) throws IOException;

    /**
     * Says in a few sentences what {@link #open} would do with the files that Flume has left for this channel, if there are any.
     * It changes nothing, and the agent may be running.
     *
     * @throws IOException if those files would keep the channel from opening
     */
    default List<String> describeFlumeBacklog(Path folder) throws IOException {
        return List.of();
    }

    /** Opens the channel, and recovers whatever {@link ChannelContext#folder()} holds from earlier runs. */
    EventQueue open(ChannelContext context) throws IOException;
}
