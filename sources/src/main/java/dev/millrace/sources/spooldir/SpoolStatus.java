package dev.millrace.sources.spooldir;

import dev.millrace.api.Context;
import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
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
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Reports a spool's lag, the paths in it that may not be read, and the files that are set aside. It lists the folder by itself, because the reader does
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

    /** Why each file was set aside, if this reader did that. */
    private final Map<Path, String> reasons = new HashMap<>();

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

    /** Records why a file could not be parsed. The path is its new one, or its old one if it could not be renamed. */
    void setAside(Path file, IOException why) {
        reasons.put(file, Failures.describe(why));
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
        Spool.Contents contents = spool.list();
        Map<Path, IOException> failures = new HashMap<>(contents.forbidden());
        SortedSet<Path> setAside = new TreeSet<>(contents.setAside());
        Set<Path> listed = new HashSet<>();
        long lag = 0;
        for (FileStat file : contents.waiting()) {
            listed.add(file.path());
            if (!skipped.contains(file.path())) {
                lag += Math.max(0, file.size() - readByInode.getOrDefault(file.inode(), 0L));
            } else if (reasons.containsKey(file.path())) {
                setAside.add(file.path());
            }
        }
        context.setGauge(Metric.LAG_BYTES, lag);
        deniedFiles.keySet().retainAll(listed);
        failures.putAll(deniedFiles);
        reasons.keySet().retainAll(setAside);
        unreadable.update(failures, setAside.isEmpty() ? "" : describe(setAside));
        Duration pause = Duration.ofNanos((System.nanoTime() - began) * PAUSE_FACTOR);
        nextReport = Deadline.in(Collections.max(List.of(pause, MIN_PAUSE)));
    }

    private String describe(SortedSet<Path> setAside) {
        String others = setAside.size() == 1 ? "" : " (and " + (setAside.size() - 1) + " more)";
        return "it has set %s aside%s: %s. Mend the file and rename it, or move it out of the folder"
                .formatted(
                        setAside.first(),
                        others,
                        reasons.getOrDefault(setAside.first(), "an earlier run could not read it, and logged why"));
    }

    void clear() {
        unreadable.update(Map.of());
    }
}
