package dev.millrace.api.source;

import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The topics that a source reads, so that a sink can tell whether it would write back to them.
 *
 * @param topicHeader the header in which events carry their topic's name
 */
public record Upstream(Set<String> servers, Predicate<String> topics, Optional<String> topicHeader) {}
