package dev.millrace.api.channel;

import dev.millrace.api.sink.Sink;
import dev.millrace.api.source.Source;

/**
 * How a channel keeps its events on a server. Sources put into the outbox, which the writer drains to the server. The
 * reader feeds the channel itself, which sinks drain. The runtime runs only the halves that a config uses.
 *
 * @param outbox its {@link EventQueue#sync} waits for the writer's commit
 */
public record Relay(Channel outbox, Sink writer, Source reader) {}
