package dev.millrace.agent.flow;

import dev.millrace.api.Position;
import dev.millrace.api.channel.EventQueue;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Combines the positions that several channels store for one source. */
record ResumePoints(String source, List<EventQueue> channels) {
    /** Returns the lowest position of each stream among the channels that know the source. */
    List<Position> positions() {
        List<List<Position>> known = channels.stream()
                .flatMap(queue -> queue.positions().of(source).stream())
                .toList();
        Map<String, List<Position>> byStream = known.stream()
                .flatMap(List::stream)
                .collect(Collectors.groupingBy(Position::stream, LinkedHashMap::new, Collectors.toList()));
        return byStream.values().stream()
                .map(stored -> lowest(stored, known.size()))
                .toList();
    }

    /** A channel that stores no position for the stream has none of it yet, so the stream restarts at its beginning. */
    private static Position lowest(List<Position> stored, int channels) {
        Comparator<Position> byOffset = Comparator.comparingLong(Position::offset);
        Position furthest = Collections.max(stored, byOffset);
        long offset = stored.size() < channels
                ? furthest.begin()
                : Collections.min(stored, byOffset).offset();
        return new Position(furthest.stream(), furthest.begin(), offset, furthest.note());
    }

    /** Returns the offset below which no channel will need a stream again. */
    long safeOffset(String stream) {
        return channels.stream()
                .mapToLong(queue -> queue.positions().safeOffset(source, stream))
                .min()
                .orElseThrow();
    }

    /** Returns the offset below which the sinks of every channel have delivered a stream. */
    long deliveredOffset(String stream) {
        return channels.stream()
                .mapToLong(queue -> queue.positions().deliveredOffset(source, stream))
                .min()
                .orElseThrow();
    }

    /**
     * Follows a config edit. Channels that are new to the source start at its resume point, and those that it no longer
     * feeds drop its positions.
     *
     * @param fed the channels that the source feeds now
     * @param lost those of them that have lost their files. They start with no stream, so the source reads each again from
     *     its own record of what was delivered
     * @param all every open channel of the agent
     */
    void migrate(List<EventQueue> fed, List<EventQueue> lost, List<EventQueue> all)
            throws IOException, InterruptedException {
        // An optional channel may be far behind, so it decides only if no required or former channel knows the source.
        List<EventQueue> former =
                all.stream().filter(queue -> !fed.contains(queue)).toList();
        List<EventQueue> deciding = Stream.of(channels, former)
                .filter(candidates -> candidates.stream().anyMatch(this::knowsSource))
                .findFirst()
                .orElse(all);
        List<Position> start = new ResumePoints(source, deciding).positions();
        for (EventQueue queue : fed) {
            if (!knowsSource(queue)) {
                queue.positions().register(source, lost.contains(queue) ? List.of() : start);
            }
        }
        for (EventQueue queue : all) {
            if (knowsSource(queue) && !fed.contains(queue)) {
                queue.positions().unregister(source);
            }
        }
    }

    private boolean knowsSource(EventQueue queue) {
        return queue.positions().of(source).isPresent();
    }
}
