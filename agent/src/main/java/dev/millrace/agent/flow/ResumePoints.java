package dev.millrace.agent.flow;

import dev.millrace.api.Position;
import dev.millrace.api.channel.EventQueue;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Where a source with several channels resumes. */
public final class ResumePoints {
    private ResumePoints() {}

    /**
     * The lowest position of each stream among the channels that know the source. A channel that lacks a stream has
     * nothing of it yet.
     */
    public static List<Position> of(String source, List<EventQueue> channels) {
        List<List<Position>> known = channels.stream()
                .flatMap(queue -> queue.positions().of(source).stream())
                .toList();
        Map<String, List<Position>> byStream = known.stream()
                .flatMap(List::stream)
                .collect(Collectors.groupingBy(Position::stream, LinkedHashMap::new, Collectors.toList()));
        return byStream.values().stream()
                .map(positions -> {
                    Position furthest = Collections.max(positions, Comparator.comparingLong(Position::offset));
                    long lowest = positions.size() < known.size()
                            ? furthest.begin()
                            : positions.stream()
                                    .mapToLong(Position::offset)
                                    .min()
                                    .orElseThrow();
                    return new Position(furthest.stream(), furthest.begin(), lowest, furthest.note());
                })
                .toList();
    }
}
