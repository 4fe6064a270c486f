package dev.millrace.sinks.files;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.Span;
import dev.millrace.storage.Store;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes {@code _SUCCESS} into each time partition that event time has passed.
 *
 * <p>Event time is that of the slowest stream which is still sending, so that one Kafka partition of a backlog cannot close
 * a day for the others. It never runs ahead of the clock, so that a wrong date cannot either.
 */
public final class Markers {
    private static final String NAME = "_SUCCESS";
    private static final Duration SILENCE = Duration.ofMinutes(1);

    /** Partitions further ahead come from wrong dates, and would be remembered for ever. */
    private static final Duration HORIZON = Duration.ofDays(400);

    /**
     * What is committed with the files.
     *
     * @param unmarked each folder, with the event time at which it is due
     * @param watermark how far event time has come
     */
    record State(Map<String, Long> unmarked, long watermark) {}

    private record Heard(long eventTime, long at) {}

    private final Optional<Layout.Partitions> partitions;
    private final Clock clock;
    private final Map<String, Long> unmarked = new TreeMap<>();
    private final Map<String, Heard> streams = new HashMap<>();
    private long latest;
    private long watermark;

    Markers(Optional<Layout.Partitions> partitions, State stored, Clock clock) {
        this.partitions = partitions;
        this.clock = clock;
        partitions.ifPresent(any -> unmarked.putAll(stored.unmarked()));
        watermark = stored.watermark();
        latest = watermark;
    }

    /** Follows the time of the events that are written. */
    public void saw(Batch filed, @Nullable Span origin) {
        if (partitions.isPresent() && filed.size() > 0) {
            long now = clock.millis();
            long time = Math.min(now, partitions.get().latestTime(filed));
            latest = Math.max(latest, time);
            streams.merge(
                    origin == null ? "" : origin.stream(),
                    new Heard(time, now),
                    (old, next) -> new Heard(Math.max(old.eventTime(), time), now));
        }
    }

    /** An event begins a file. */
    public void expect(Batch filed, int event) {
        partitions
                .map(all -> all.of(filed, event))
                .filter(partition -> partition.due() < clock.millis() + HORIZON.toMillis())
                .ifPresent(partition -> unmarked.put(partition.folder(), partition.due()));
    }

    private long eventTime() {
        streams.values().removeIf(heard -> heard.at() < clock.millis() - SILENCE.toMillis());
        return streams.values().stream().mapToLong(Heard::eventTime).min().orElse(latest);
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
        watermark = eventTime();
    }

    State state() {
        return new State(new TreeMap<>(unmarked), watermark);
    }

    /** Marks the partitions that are due and have no file left to publish, and says whether there were any. */
    boolean mark(Store store, List<StagedFile> unpublished) throws IOException {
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
    private static void create(Store store, String path) throws IOException {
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
