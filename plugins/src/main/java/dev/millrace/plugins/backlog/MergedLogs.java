package dev.millrace.plugins.backlog;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Numbers;
import dev.millrace.api.Span;
import dev.millrace.api.channel.FlumeBacklog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.LongStream;
import org.apache.flume.channel.file.proto.ProtosFactory;
import org.jspecify.annotations.Nullable;

/**
 * Reads the events at given offsets of Flume's logs. Flume writes to one log in each of its {@code dataDirs} at a time, and numbers
 * the records across all of them, so the logs are merged by that write order.
 */
final class MergedLogs implements FlumeBacklog {
    private static final int MAX_BATCH_BYTES = 1 << 20;

    private final List<Cursor> cursors = new ArrayList<>();
    private final PriorityQueue<Cursor> unfinished = new PriorityQueue<>(Comparator.comparingLong(Cursor::writeOrder));
    private final Listener listener;

    /** Takes the ascending offsets of the events by the number of their log. */
    MergedLogs(List<Log> logs, Map<Integer, int[]> offsets, Listener listener) throws IOException {
        this.listener = listener;
        for (Log log : logs) {
            if (log.from() < log.length() || offsets.containsKey(log.number())) {
                Cursor cursor = new Cursor(log, offsets.getOrDefault(log.number(), new int[0]));
                // There may be more logs than a process can keep open.
                try (LogReader reader = cursor.reader) {
                    cursor.peek();
                }
                cursors.add(cursor);
                unfinished.add(cursor);
            }
        }
    }

    @Override
    public long remaining() {
        return unfinished.stream()
                .mapToLong(cursor -> cursor.offsets.length - cursor.index)
                .sum();
    }

    @Override
    public @Nullable Batch next(int maxEvents, long arrival) throws IOException {
        Cursor cursor = unfinished.poll();
        if (cursor == null) {
            return null;
        }
        Cursor rival = unfinished.peek();
        Batch batch = cursor.read(maxEvents, rival == null ? Long.MAX_VALUE : rival.writeOrder(), arrival);
        if (cursor.hasNext()) {
            unfinished.add(cursor);
        } else {
            cursor.reader.close();
        }
        return batch;
    }

    @Override
    public void close() throws IOException {
        for (Cursor cursor : cursors) {
            cursor.reader.close();
        }
    }

    /** The place in one log from which reading goes on. */
    private final class Cursor {
        final LogReader reader;
        final int[] offsets;
        int index;

        private final Log log;
        private long position;

        /** The record of the next event, or null if there is none or it is damaged. */
        private LogReader.@Nullable Entry entry;

        Cursor(Log log, int[] offsets) {
            this.log = log;
            this.offsets = offsets;
            reader = new LogReader(log);
            position = log.from();
            while (hasNext() && offsets[index] < position) {
                index++;
            }
        }

        boolean hasNext() {
            return index < offsets.length;
        }

        void peek() throws IOException {
            entry = hasNext() ? reader.entryAt(offsets[index]) : null;
        }

        long writeOrder() {
            return entry == null ? Long.MIN_VALUE : entry.writeOrder();
        }

        /** Reads the next events whose write order is not above a limit. */
        Batch read(int maxEvents, long lastOrder, long arrival) throws IOException {
            BatchBuilder events = new BatchBuilder();
            LongStream.Builder read = LongStream.builder();
            long firstLost = 0;
            long lost = 0;
            long weight = 0;
            while (hasNext()
                    && writeOrder() <= lastOrder
                    && events.size() < maxEvents
                    && weight < MAX_BATCH_BYTES
                    && !events.hasTooManyHeaders()) {
                int offset = offsets[index++];
                ProtosFactory.FlumeEvent event = entry == null ? null : reader.event(entry);
                if (event == null) {
                    firstLost = lost == 0 ? offset : firstLost;
                    lost++;
                } else {
                    events.add(event.getBody().toByteArray());
                    event.getHeadersList().forEach(header -> events.header(header.getKey(), header.getValue()));
                    weight += event.getSerializedSize();
                    read.add(offset);
                }
                peek();
            }
            if (lost > 0) {
                listener.damage(
                        Numbers.count(lost, "event") + " cannot be read from " + log.file() + ", the first at byte "
                                + firstLost,
                        lost);
            }
            Span span =
                    new Span(log.stream(), 0, position, Math.max(position, resumeOffset()), "", Span.Kind.PERISHABLE);
            position = span.to();
            return events.build(arrival)
                    .at(span, HeaderValues.ofNumbers(read.build().toArray()));
        }

        /** A log that has been cut short has had events beyond its end, and they must be counted as lost only once. */
        private long resumeOffset() {
            return hasNext() ? offsets[index] : Math.max(log.length(), index == 0 ? 0 : offsets[index - 1] + 1L);
        }
    }
}
