package dev.millrace.sources.spooldir;

import dev.millrace.api.Context;
import dev.millrace.api.Deadline;
import dev.millrace.api.Metric;
import dev.millrace.sources.files.FileStat;
import dev.millrace.sources.files.UnreadablePaths;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reports a spool's lag, and the paths in it that may not be read. It lists the folder by itself, because the reader does
 * not while it has files to read or its channel is full.
 */
final class SpoolStatus {
    private static final Duration MIN_PAUSE = Duration.ofSeconds(1);

    /** The pause after a listing is this multiple of its duration, which bounds the CPU that a large folder takes. */
    private static final int PAUSE_FACTOR = 20;

    private final Spool spool;
    private final Context context;
    private final UnreadablePaths unreadable;
    private final Map<Path, IOException> deniedFiles = new HashMap<>();
    private Deadline nextReport = Deadline.in(Duration.ZERO);

    SpoolStatus(Spool spool, Context context) {
        this.spool = spool;
        this.context = context;
        unreadable = new UnreadablePaths(context);
    }

    void denied(Path file, IOException failure) {
        deniedFiles.put(file, failure);
    }

    void opened(Path file) {
        deniedFiles.remove(file);
    }

    boolean isDue() {
        return nextReport.hasPassed();
    }

    /**
     * Lists the folder, and reports what it finds.
     *
     * @param known the files that the reader has taken up
     * @param skipped the files that the reader leaves alone until the next start
     */
    void report(Stream<SpooledFile> known, Set<Path> skipped) throws IOException {
        long began = System.nanoTime();
        Map<Long, Long> readByInode = new HashMap<>();
        known.forEach(file -> readByInode.put(file.seen().inode(), file.bytesRead()));
        Map<Path, IOException> failures = new HashMap<>();
        Set<Path> listed = new HashSet<>();
        long lag = 0;
        for (FileStat file : spool.waiting(failures::put)) {
            listed.add(file.path());
            if (!skipped.contains(file.path())) {
                lag += Math.max(0, file.size() - readByInode.getOrDefault(file.inode(), 0L));
            }
        }
        context.setGauge(Metric.LAG_BYTES, lag);
        deniedFiles.keySet().retainAll(listed);
        failures.putAll(deniedFiles);
        unreadable.update(failures);
        Duration pause = Duration.ofNanos((System.nanoTime() - began) * PAUSE_FACTOR);
        nextReport = Deadline.in(Collections.max(List.of(pause, MIN_PAUSE)));
    }

    void clear() {
        unreadable.update(Map.of());
    }
}
