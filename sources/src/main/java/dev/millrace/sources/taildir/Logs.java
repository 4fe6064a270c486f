package dev.millrace.sources.taildir;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.source.SourceContext;
import dev.millrace.sources.files.FileStat;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The generations that a source follows, each with its reader, and the logs that they belong to. */
final class Logs implements Closeable {
    /** Files beyond this many are opened only while they are read. */
    static final int MAX_OPEN = 2048;

    private final TaildirSource settings;
    private final SourceContext context;
    private final LossReporter losses;
    private final Map<Generation, EventReader> readers = new LinkedHashMap<>();
    private final Map<Path, Log> logs = new LinkedHashMap<>();
    private final Map<Path, Set<Log>> families = new HashMap<>();
    private final Set<Generation> held = new HashSet<>();
    private final Set<Generation> withText = new HashSet<>();
    private @Nullable Generation active;

    Logs(TaildirSource settings, SourceContext context, LossReporter losses) {
        this.settings = settings;
        this.context = context;
        this.losses = losses;
    }

    void add(Generation generation) throws IOException {
        readers.put(generation, new EventReader(settings, context, losses, generation));
        Log log = logs.computeIfAbsent(generation.names().log(), Log::new);
        log.generations().add(generation);
        log.setExamined(false);
        familyOf(log.path())
                .forEach(base -> families.computeIfAbsent(base, any -> new LinkedHashSet<>())
                        .add(log));
        closeIfIdle(generation);
    }

    void remove(Generation generation) throws IOException {
        generation.close();
        readers.remove(generation);
        held.remove(generation);
        withText.remove(generation);
        Log log = of(generation);
        log.generations().remove(generation);
        if (log.generations().isEmpty()) {
            logs.remove(log.path());
            for (Path base : familyOf(log.path())) {
                families.computeIfPresent(
                        base, (any, family) -> family.remove(log) && family.isEmpty() ? null : family);
            }
        }
    }

    private static List<Path> familyOf(Path file) {
        return RotatedNames.family(file).stream().map(file::resolveSibling).toList();
    }

    Collection<Generation> generations() {
        return readers.keySet();
    }

    Collection<EventReader> readers() {
        return readers.values();
    }

    EventReader reader(Generation generation) {
        return requireNonNull(readers.get(generation));
    }

    Collection<Log> all() {
        return logs.values();
    }

    @Nullable
    Log find(Path path) {
        return logs.get(path);
    }

    Log of(Generation generation) {
        return requireNonNull(logs.get(generation.names().log()));
    }

    /** The logs whose names differ from a file's only by what rotation adds. */
    List<Log> relatedTo(Path file) {
        Set<Log> related = new LinkedHashSet<>();
        familyOf(file).forEach(base -> related.addAll(families.getOrDefault(base, Set.of())));
        return new ArrayList<>(related);
    }

    /** Notes which generations have text before a survey begins. That survey sees all that was rotated before them. */
    void beginScan() {
        for (Generation generation : generations()) {
            if (generation.known().offset() > 0 && withText.add(generation)) {
                of(generation).setExamined(false);
            }
        }
    }

    boolean hadText(Generation generation) {
        return withText.contains(generation);
    }

    /** Whether a log's files are still as this scan found them. If not, an unknown file may be a copy of one. */
    boolean isInPlace(Log log) throws IOException {
        for (Generation generation : log.generations()) {
            FileStat seen = generation.seen();
            if (seen != null && generation.misses() == 0) {
                FileStat now = FileStat.of(seen.path());
                if (now == null || !now.isSameFile(seen) || !generation.update(now)) {
                    return false;
                }
            }
            if (generation.isMoving()) {
                return false;
            }
        }
        return true;
    }

    void setActive(@Nullable Generation generation) {
        active = generation;
    }

    void closeIfIdle(Log log) throws IOException {
        for (Generation generation : log.generations()) {
            closeIfIdle(generation);
        }
    }

    /**
     * Holds a file open while it has unread text or has grown lately, so that it can be read even if it is deleted.
     * Otherwise, and beyond the limit, the file is closed.
     */
    void closeIfIdle(Generation generation) throws IOException {
        boolean isUseful = generation.misses() > 0
                || reader(generation).needsReading()
                || !(generation.isArchived() || generation.isUnchangedFor(settings.idleTimeout()));
        if (generation.isOpen() && isUseful && (held.size() < MAX_OPEN || held.contains(generation))) {
            held.add(generation);
        } else if (!generation.equals(active)) {
            held.remove(generation);
            generation.close();
        }
    }

    @Override
    public void close() throws IOException {
        for (Generation generation : generations()) {
            generation.close();
        }
    }
}
