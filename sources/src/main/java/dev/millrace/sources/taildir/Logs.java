package dev.millrace.sources.taildir;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.source.SourceContext;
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
import java.util.Objects;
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
        Log log = logs.computeIfAbsent(generation.names().log(), Log::new);
        readers.put(generation, new EventReader(settings, context, losses, log, generation));
        log.generations().add(generation);
        log.setExamined(false);
        RotatedNames.familyPaths(log.path())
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
            for (Path base : RotatedNames.familyPaths(log.path())) {
                families.computeIfPresent(
                        base, (any, family) -> family.remove(log) && family.isEmpty() ? null : family);
            }
        }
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

    /** Returns the known logs of which a file may be a rotated generation, judging by its name. */
    List<Log> basesOf(Path file) {
        return RotatedNames.bases(file).stream()
                .map(base -> logs.get(file.resolveSibling(base.name())))
                .filter(Objects::nonNull)
                .toList();
    }

    /** The logs whose names differ from a file's only by what rotation adds. */
    List<Log> relatedTo(Path file) {
        Set<Log> related = new LinkedHashSet<>();
        RotatedNames.familyPaths(file).forEach(base -> related.addAll(families.getOrDefault(base, Set.of())));
        return new ArrayList<>(related);
    }

    /**
     * Records which generations have text before a scan begins. Such a generation was created before the scan, so the
     * scan sees every file that was rotated before it.
     */
    void beginScan() {
        for (Generation generation : generations()) {
            if (generation.hasText() && withText.add(generation)) {
                of(generation).setExamined(false);
            }
        }
    }

    boolean hadText(Generation generation) {
        return withText.contains(generation);
    }

    /** Begins a generation's turn to be read, during which no scan closes its file. */
    void beginTurn(Generation generation) {
        active = generation;
    }

    void endTurn(Generation generation) throws IOException {
        active = null;
        if (generation.isArchived() && generation.isOpen()) {
            requireNonNull(generation.content()).releaseBuffers();
        }
        closeIfIdle(generation);
    }

    /** Whether a generation has nothing to read, and has not grown for the idle timeout. */
    boolean isDrained(Generation generation) {
        return generation.isUnchangedFor(settings.idleTimeout())
                && !reader(generation).needsReading()
                && !of(generation).hasPendingHandoff(generation, ReadPosition::offset);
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
