package dev.millrace.simulator.world;

import dev.millrace.api.HeaderValues;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** A source that can replay, like Kafka or a tailed file, but whose upstream forgets each event as soon as it is released. */
record LogSource(Senders senders) implements Source {
    @Override
    public boolean canReplay() {
        return true;
    }

    @Override
    public SourceReader open(SourceContext context) {
        Map<Feed, Integer> offsets = new LinkedHashMap<>();
        for (Feed feed : senders.feeds(context.name())) {
            long offset = context.positions().stream()
                    .filter(position -> position.stream().equals(feed.name))
                    .mapToLong(Position::offset)
                    .sum();
            if (offset < feed.released) {
                senders.machine()
                        .fail(feed.name + " was released up to " + feed.released
                                + " before that was safe: it resumes at " + offset);
            }
            offsets.put(feed, (int) offset);
        }
        return new Reader(senders, context, offsets);
    }

    private record Reader(Senders senders, SourceContext context, Map<Feed, Integer> offsets) implements SourceReader {
        @Override
        public boolean poll() throws IOException {
            boolean busy = false;
            for (Map.Entry<Feed, Integer> next : offsets.entrySet()) {
                if (next.getValue() < next.getKey().events.size()) {
                    next.setValue(put(next.getKey(), next.getValue()));
                    busy = true;
                }
            }
            releaseWhatIsSafe();
            return busy;
        }

        private int put(Feed feed, int from) throws IOException {
            List<Event> events = senders.next(feed, from);
            int to = from + events.size();
            senders.sent(feed, from, to);
            context.put(Event.batchOf(events, context.clock().millis())
                    .at(
                            new Span(feed.name, 0, from, to, "", feed.kind),
                            HeaderValues.ofNumbers(LongStream.range(from, to).toArray())));
            senders.maybePause();
            return to;
        }

        @Override
        public void hold() {
            releaseWhatIsSafe();
        }

        @Override
        public void close() {
            releaseWhatIsSafe();
        }

        private void releaseWhatIsSafe() {
            offsets.keySet().forEach(feed -> senders.release(feed, context.safeOffset(feed.name)));
        }
    }
}
