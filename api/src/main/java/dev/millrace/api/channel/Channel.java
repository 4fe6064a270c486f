package dev.millrace.api.channel;

import dev.millrace.api.Batch;
import dev.millrace.api.Probe;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;

/** A configured channel. Making one has no side effects. */
public interface Channel extends Probe {
    /** Whether events survive a crash here, so that a stop need not drain them. */
    default boolean isDurable() {
        return false;
    }

    /** The largest batch size that a source or sink on this channel may be configured with. */
    int transactionCapacity();

    /**
     * The folder that holds this channel's data, by which it is known across config edits.
     *
     * @param offered a folder in the agent's state that belongs to this channel's name
     */
    default Path folder(Path offered) {
        return offered;
    }

    /** Present if the events are kept on a server. */
    default Optional<Relay> relay() {
        return Optional.empty();
    }

    /** Reads the channel of a stopped agent, verifies it, and gives its undelivered events in order. */
    ChannelReport inspect(Path folder, Consumer<Batch> backlog) throws IOException;

    /** Opens what {@link ChannelContext#folder()} holds, or an empty queue. */
    EventQueue open(ChannelContext context) throws IOException;
}
