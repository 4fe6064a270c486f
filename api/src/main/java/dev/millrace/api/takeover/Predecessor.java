package dev.millrace.api.takeover;

import java.util.List;
import java.util.Map;

/**
 * An earlier owner of a partition, which may have delivered more than the group's offset shows.
 *
 * @param locations for each of its channels, the {@linkplain dev.millrace.api.sink.Sink#recordLocation locations} of the
 *     commit records of that channel's sinks
 */
public record Predecessor(String agentId, Map<String, List<String>> locations) {
    /** The locations of all its channels. */
    public List<String> allLocations() {
        return locations.values().stream().flatMap(List::stream).distinct().toList();
    }
}
