package dev.millrace.api.channel;

import dev.millrace.api.sink.Sink;
import dev.millrace.api.source.Source;

/**
 * How a channel keeps its events on a server. Sources put into the outbox, which the writer drains to the server. The
 * reader feeds the channel itself, which sinks drain. The runtime runs the writer only if the channel has a source, and the reader only if it has a sink.
 *
 * @param outbox a channel whose {@link EventQueue#sync} waits until the writer has committed
 */
public record Relay(Channel outbox, Sink writer, Source reader) {
    /**
     * The type of channel that buffers a relay's events locally. When a config no longer names the server, the runtime
     * opens what the relay has left in the state folder as this type.
     */
    public static final String LOCAL_TYPE = "memory";
}
