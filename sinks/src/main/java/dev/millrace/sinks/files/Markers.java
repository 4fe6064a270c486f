package dev.millrace.sinks.files;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.HeaderValues;
import dev.millrace.api.Span;
import dev.millrace.api.path.PathTemplate;
import dev.millrace.api.path.TemplateValues;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.storage.Requests;
import dev.millrace.storage.Store;
import dev.millrace.tables.EventTime;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Writes a {@code _SUCCESS} marker into each time partition that is complete: the committed watermark has passed the
 * partition's end by a delay, and none of the sink's files in it is unpublished. Times are in epoch milliseconds.
 */
public final class Markers {
    private static final String NAME = "_SUCCESS";

    /** Partitions that are due later than this come from wrong dates, and would stay in the progress for ever. */
    private static final Duration HORIZON = Duration.ofDays(400);

    /**
     * The folders that each hold a span of time.
     *
     * @param template names an event's partition
     * @param folder turns the expanded template into an absolute path
     * @param delay how far event time must pass a partition's end before its marker is due
     */
    public record Partitions(PathTemplate template, UnaryOperator<String> folder, Duration delay) {}

    /**
     * The part of a sink's progress that belongs to its markers.
     *
     * @param unmarked each partition's folder that awaits a marker, with the event time at which that is due
     * @param watermark the {@link EventTime} at the commit
     */
    record State(Map<String, Long> unmarked, long watermark) {
        static final State NONE = new State(Map.of(), EventTime.NONE);

        /** Returns the rows that stand for it in a progress. */
        List<List<String>> rows() {
            List<List<String>> rows = new ArrayList<>();
            unmarked.forEach((folder, due) -> rows.add(List.of("unmarked", folder, Long.toString(due))));
            if (!unmarked.isEmpty()) {
                rows.add(List.of("watermark", Long.toString(watermark)));
            }
            return rows;
        }

        /** Reads it from the rows of a progress, and passes over the others. */
        static State of(List<List<String>> rows) {
            Map<String, Long> unmarked = new TreeMap<>();
            long watermark = EventTime.NONE;
            for (List<String> row : rows) {
                switch (row.get(0)) {
                    case "unmarked" -> unmarked.put(row.get(1), Long.parseLong(row.get(2)));
                    case "watermark" -> watermark = Long.parseLong(row.get(1));
                    default -> {}
                }
            }
            return new State(unmarked, watermark);
        }
    }

    /** Null if the sink writes no markers. */
    private final @Nullable Partitions partitions;

    private final SinkContext context;
    private final Map<String, Long> unmarked;
    private final EventTime eventTime;
    private long watermark;

    Markers(@Nullable Partitions partitions, State stored, SinkContext context) {
        this.partitions = partitions;
        this.context = context;
        unmarked = new TreeMap<>(partitions == null ? Map.of() : stored.unmarked());
        watermark = stored.watermark();
        eventTime = new EventTime(context, watermark);
    }

    /** Advances event time by events that are being written. Those that are filed by a substitute time do not count. */
    public void observe(TemplateValues events, @Nullable Span origin, IntPredicate hasOwnTime) {
        if (partitions != null) {
            PathTemplate template = partitions.template();
            eventTime.observe(
                    origin,
                    events.size(),
                    event -> hasOwnTime.test(event) ? template.eventTime(events, event) : HeaderValues.NO_NUMBER);
        }
    }

    /** Notes that the partition of an event, which begins a file, needs a marker. */
    public void track(TemplateValues events, int event) {
        if (partitions != null) {
            partitions.template().select(events, event);
            // The text must be read first, since end() moves the template on to the next partition.
            String folder = partitions.folder().apply(partitions.template().text());
            long due = partitions.template().end() + partitions.delay().toMillis();
            if (due < context.clock().millis() + HORIZON.toMillis()) {
                unmarked.put(folder, due);
            }
        }
    }

    /** Whether a commit would move the watermark far enough to make another marker due. */
    boolean wantsCommit() {
        if (partitions == null) {
            return false;
        }
        long time = eventTime.measure(watermark);
        return unmarked.values().stream().anyMatch(due -> due > watermark && due <= time);
    }

    /** Moves the watermark to the present event time. All observed events must be part of the next commit. */
    void advance() {
        if (partitions != null) {
            watermark = eventTime.measure(watermark);
        }
    }

    /** Takes on a marker that a retired session has not written, and says whether it is new to this sink. */
    boolean inherit(Store store, String folder, long due) throws IOException {
        // A partition that has been marked or deleted since needs no marker.
        boolean isNew = partitions != null
                && !unmarked.containsKey(folder)
                && store.find(folder).isPresent()
                && store.find(folder + "/" + NAME).isEmpty();
        if (isNew) {
            unmarked.put(folder, due);
        }
        return isNew;
    }

    State state() {
        return new State(new TreeMap<>(unmarked), watermark);
    }

    /**
     * Marks the partitions that are due and have no file left to publish, and says whether there were any. The names of the
     * published files must be synced already, or a power cut could keep a marker and undo the renames before it.
     */
    boolean mark(Store store, List<String> unpublished, Requests.Action<String> createEmpty) throws IOException {
        List<String> ready = unmarked.keySet().stream()
                .filter(folder -> requireNonNull(unmarked.get(folder)) <= watermark
                        && unpublished.stream().noneMatch(path -> path.startsWith(folder + "/")))
                .toList();
        for (String folder : ready) {
            createIfMissing(store, folder + "/" + NAME, createEmpty);
            unmarked.remove(folder);
        }
        return !ready.isEmpty();
    }

    /** Another agent that writes to the same partition may create the marker at the same moment. */
    private static void createIfMissing(Store store, String path, Requests.Action<String> createEmpty)
            throws IOException {
        try {
            if (store.find(path).isEmpty()) {
                createEmpty.apply(path);
            }
        } catch (IOException e) {
            if (store.find(path).isEmpty()) {
                throw e;
            }
        }
    }
}
