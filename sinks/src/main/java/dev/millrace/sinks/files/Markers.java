package dev.millrace.sinks.files;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.HeaderValues;
import dev.millrace.api.Span;
import dev.millrace.api.path.TemplateValues;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.storage.StagingStore;
import dev.millrace.storage.commit.StagedFile;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Writes {@code _SUCCESS} into each time partition that {@link EventTime} has passed. */
public final class Markers {
    private static final String NAME = "_SUCCESS";

    /** Partitions further ahead come from wrong dates, and would be remembered for ever. */
    private static final Duration HORIZON = Duration.ofDays(400);

    /**
     * What is committed with the files.
     *
     * @param unmarked each folder, with the event time at which it is due
     * @param watermark how far event time has come
     */
    record State(Map<String, Long> unmarked, long watermark) {}

    private final Optional<Layout.Partitions> partitions;
    private final SinkContext context;
    private final Map<String, Long> unmarked = new TreeMap<>();
    private final EventTime eventTime;
    private long watermark;

    Markers(Optional<Layout.Partitions> partitions, State stored, SinkContext context) {
        this.partitions = partitions;
        this.context = context;
        partitions.ifPresent(any -> unmarked.putAll(stored.unmarked()));
        watermark = stored.watermark();
        eventTime = new EventTime(context.clock(), watermark);
    }

    /** Follows the time of the events that are written. */
    public void saw(TemplateValues events, @Nullable Span origin) {
        saw(events, origin, event -> true);
    }

    /** The same, where only some of the events are filed by a time of their own. */
    public void saw(TemplateValues events, @Nullable Span origin, IntPredicate hasOwnTime) {
        partitions.ifPresent(all -> eventTime.observe(
                origin == null ? "" : origin.stream(),
                events.size(),
                event -> hasOwnTime.test(event) ? all.eventTime(events, event) : HeaderValues.NO_NUMBER));
    }

    /** An event begins a file. */
    public void expect(TemplateValues events, int event) {
        partitions
                .map(all -> all.of(events, event))
                .filter(partition -> partition.due() < context.clock().millis() + HORIZON.toMillis())
                .ifPresent(partition -> unmarked.put(partition.folder(), partition.due()));
    }

    private long eventTime() {
        return eventTime.current(context.backlog(), watermark);
    }

    boolean wantsCommit() {
        if (unmarked.isEmpty()) {
            return false;
        }
        long time = eventTime();
        return time > watermark && unmarked.values().stream().anyMatch(due -> due > watermark && due <= time);
    }

    /** All that was seen is about to be committed. */
    void advance() {
        if (partitions.isPresent()) {
            watermark = eventTime();
        }
    }

    State state() {
        return new State(new TreeMap<>(unmarked), watermark);
    }

    /** Marks the partitions that are due and have no file left to publish, and says whether there were any. */
    boolean mark(StagingStore store, List<StagedFile> unpublished) throws IOException {
        List<String> ready = unmarked.keySet().stream()
                .filter(folder -> requireNonNull(unmarked.get(folder)) <= watermark
                        && unpublished.stream().noneMatch(file -> (file.folder() + "/").startsWith(folder + "/")))
                .toList();
        for (String folder : ready) {
            // The marker must not outlive a power cut that the renames before it do not.
            store.syncNames();
            create(store, folder + "/" + NAME);
            unmarked.remove(folder);
        }
        return !ready.isEmpty();
    }

    /** Another agent may be there first. */
    private static void create(StagingStore store, String path) throws IOException {
        try {
            if (store.find(path).isEmpty()) {
                store.create(path).close();
            }
        } catch (IOException e) {
            if (store.find(path).isEmpty()) {
                throw e;
            }
        }
    }
}
