package dev.millrace.api.takeover;

import java.util.Optional;

/**
 * Whose commit records a sink keeps.
 *
 * @param owner see {@link dev.millrace.api.sink.SinkContext#owner()}; it begins with the agent's id
 * @param group the group of the channel's shared source; of several, the first in alphabetical order
 */
public record RecordScope(String agentId, String owner, String channel, Optional<String> group) {}
