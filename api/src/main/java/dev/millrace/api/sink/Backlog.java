package dev.millrace.api.sink;

import java.util.OptionalLong;
import java.util.Set;

/**
 * What is still on its way to a sink. A sink that tracks event time needs it to tell a quiet stream from a delayed one.
 *
 * @param streams the streams that are known to have undelivered events, in the channel or still unread
 * @param hasStoredEvents whether the channel still holds events that it had when it was opened. Their streams are
 *     unknown, because a channel forgets a stream that has ended, such as a spooled file, while its events still wait.
 * @param emptyAt present if the channel is empty: a time, in epoch milliseconds, at which all its sources had read
 *     everything. Sources that cannot know this, such as those that listen on a port, leave it empty.
 */
public record Backlog(Set<String> streams, boolean hasStoredEvents, OptionalLong emptyAt) {
    public static final Backlog UNKNOWN = new Backlog(Set.of(), false, OptionalLong.empty());
}
