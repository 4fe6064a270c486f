package dev.millrace.sources.spooldir;

import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import dev.millrace.api.Metric;
import dev.millrace.api.Position;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.sources.files.FileStat;
import dev.millrace.storage.LocalFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads spooled files one after another, by the rules in this package's description. Each file is in one of three queues. */
final class SpoolReader implements SourceReader {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolReader.class);

    /**
     * A file that was modified this recently is left for a later scan, which avoids many passes while it is being
     * copied in.
     */
    static final Duration SETTLE = Duration.ofMillis(500);

    /**
     * How many paused files may stay open with their unterminated last line in memory. The others need one more pass to
     * read it.
     */
    private static final int MAX_OPEN_TAILS = 8;

    private final SpoolSource settings;
    private final SourceContext context;
    private final WriterDetector writers;
    private final LateWrites lateWrites;
    private final SpoolStatus status;

    /** The files that are due for a pass. */
    private final Deque<SpooledFile> waiting = new ArrayDeque<>();

    /** The files that may still be written, or that have changed. Each scan looks at them again. */
    private final Deque<SpooledFile> paused = new ArrayDeque<>();

    /** The files that are complete and read, until their events are delivered. */
    private final Deque<SpooledFile> delivering = new ArrayDeque<>();

    /** The paused files that could not be read, perhaps only because they were half written. */
    private final Set<SpooledFile> unreadable = new HashSet<>();

    private final Set<Path> skipped = new HashSet<>();
    private int openTails;
    private boolean closed;
    private boolean isCaughtUp;
    private Deadline nextLateCheck = Deadline.in(Duration.ZERO);
    private Deadline nextScan = Deadline.in(Duration.ZERO);

    SpoolReader(SpoolSource settings, SourceContext context) throws IOException {
        this.settings = settings;
        this.context = context;
        List<FileStat> files = listFiles();
        writers = new WriterDetector(settings.spool().folder(), settings.quietPeriod(), context.clock());
        lateWrites = new LateWrites(context);
        status = new SpoolStatus(settings.spool(), context);
        for (Position position : context.positions()) {
            Checkpoint checkpoint = Checkpoint.parse(position.note());
            if (checkpoint == null) {
                context.put(SpooledFile.lastMarker(position.stream(), position.offset()));
            } else {
                paused.add(new SpooledFile(settings, context, position, checkpoint));
            }
        }
        reviewPaused(files);
    }

    private List<FileStat> listFiles() throws IOException {
        return settings.spool().list().waiting();
    }

    @Override
    public void hold() throws IOException {
        reportIfDue();
    }

    private void reportIfDue() throws IOException {
        if (status.isDue()) {
            status.report(Stream.of(waiting, paused, delivering).flatMap(Deque::stream), skipped);
        }
    }

    @Override
    public boolean poll() throws IOException {
        finishDeliveredFiles();
        reportIfDue();
        if (nextLateCheck.hasPassed()) {
            lateWrites.check();
            nextLateCheck = Deadline.in(settings.pollDelay());
        }
        if (waiting.isEmpty() && nextScan.hasPassed()) {
            scan();
        }
        SpooledFile next = waiting.peekFirst();
        if (next == null) {
            return false;
        }
        try {
            boolean hasMore = next.readSome();
            status.opened(next.seen().path());
            if (hasMore) {
                return true;
            }
        } catch (AccessDeniedException e) {
            status.denied(next.seen().path(), e);
            waiting.removeFirst().close();
            paused.add(next);
            return true;
        } catch (Deserializer.BadFile e) {
            waiting.removeFirst().close();
            if (isUnchanged(next) && isComplete(next)) {
                quarantine(next, e);
            } else {
                unreadable.add(next);
                paused.add(next);
            }
            return true;
        } catch (NoSuchFileException e) {
            paused.add(waiting.removeFirst());
            return true;
        }
        if (awaitsTail(next)) {
            return false;
        }
        enqueue(waiting.removeFirst());
        return true;
    }

    private void scan() throws IOException {
        isCaughtUp = true;
        for (FileStat file : reviewPaused(listFiles())) {
            if (isSettled(file)) {
                SpooledFile found =
                        new SpooledFile(settings, context, settings.spool().resumePoint(file));
                boolean isDue = mayRead(found);
                (isDue ? waiting : paused).add(found);
                isCaughtUp &= isDue;
            } else {
                isCaughtUp = false;
            }
        }
        if (isCaughtUp && waiting.isEmpty()) {
            context.caughtUp();
        }
        nextScan = Deadline.in(settings.pollDelay());
    }

    private boolean isSettled(FileStat file) {
        return Math.abs(context.clock().millis() - file.modified()) >= SETTLE.toMillis();
    }

    /** Finds each paused file among those listed, even under a new name, and returns the files that are new. */
    private List<FileStat> reviewPaused(List<FileStat> listed) throws IOException {
        Map<Path, FileStat> unclaimed = new LinkedHashMap<>();
        Set<Long> inDelivery =
                delivering.stream().map(file -> file.seen().inode()).collect(Collectors.toSet());
        listed.stream()
                .filter(file -> !inDelivery.contains(file.inode()))
                .forEach(file -> unclaimed.put(file.path(), file));
        delivering.forEach(file -> unclaimed.remove(file.seen().path()));
        unclaimed.keySet().removeAll(skipped);
        Map<SpooledFile, FileStat> found = new HashMap<>();
        for (SpooledFile file : paused) {
            claim(file, unclaimed.get(file.seen().path()), unclaimed, found);
        }
        if (found.size() < paused.size()) {
            Map<Long, FileStat> byInode = new HashMap<>();
            unclaimed.values().forEach(file -> byInode.put(file.inode(), file));
            for (SpooledFile file : paused) {
                if (!found.containsKey(file)) {
                    claim(file, byInode.get(file.seen().inode()), unclaimed, found);
                }
            }
        }
        openTails = 0;
        for (int left = paused.size(); left > 0; left--) {
            SpooledFile file = paused.removeFirst();
            FileStat now = found.get(file);
            if (now == null) {
                unreadable.remove(file);
                file.abandon();
                file.retire();
            } else {
                file.observe(now);
                review(file);
            }
        }
        return List.copyOf(unclaimed.values());
    }

    private static void claim(
            SpooledFile file,
            @Nullable FileStat candidate,
            Map<Path, FileStat> unclaimed,
            Map<SpooledFile, FileStat> found)
            throws IOException {
        if (candidate != null && file.continuesIn(candidate) && unclaimed.remove(candidate.path()) != null) {
            found.put(file, candidate);
        }
    }

    private void review(SpooledFile file) throws IOException {
        if (file.isRead()) {
            enqueue(file);
        } else if (isSettled(file.seen()) && mayRead(file) && file.planPass()) {
            unreadable.remove(file);
            waiting.add(file);
        } else {
            isCaughtUp = false;
            paused.add(file);
        }
    }

    /**
     * Whether later files wait for this one's last line. A file that is moved in whole often lacks a last line feed, and
     * its lines should stay together. One that is being written holds nothing up.
     */
    private boolean awaitsTail(SpooledFile file) throws IOException {
        return file.hasTail()
                && !file.hasGrown()
                && quietFor(file).compareTo(WriterDetector.SHORT_QUIET) < 0
                && !hasBeenQuiet(file)
                && isUnchanged(file)
                && !writers.haveOpen(file.seen());
    }

    /** Queues a file whose pass has ended. */
    private void enqueue(SpooledFile file) throws IOException {
        if (!file.isRead() || !isUnchanged(file) || !isComplete(file)) {
            if (file.isOpen() && ++openTails > MAX_OPEN_TAILS) {
                file.close();
            }
            paused.add(file);
        } else if (file.hasTail() && !file.isOpen()) {
            file.planPass();
            waiting.add(file);
        } else {
            if (file.hasTail()) {
                isCaughtUp = false;
                file.putTail();
            }
            delivering.add(file);
        }
    }

    private static boolean isUnchanged(SpooledFile file) throws IOException {
        return file.seen().equals(FileStat.of(file.seen().path()));
    }

    private boolean mayRead(SpooledFile file) {
        return !(unreadable.contains(file) || settings.deserializer().needsCompleteFile()) || isComplete(file);
    }

    private boolean isComplete(SpooledFile file) {
        return hasBeenQuiet(file) && !writers.haveOpen(file.seen());
    }

    private boolean hasBeenQuiet(SpooledFile file) {
        return quietFor(file).compareTo(writers.quietPeriod(file.seen().path(), file.hasGrown() && file.hasTail()))
                >= 0;
    }

    private Duration quietFor(SpooledFile file) {
        return Duration.ofMillis(context.clock().millis() - file.changedAt(writers.shareOurClock()));
    }

    private void quarantine(SpooledFile bad, IOException why) throws IOException {
        context.counter(Metric.PROCESSING_FAILURES).inc();
        Path path = bad.seen().path();
        try {
            Path failed = Spool.rename(path, Spool.FAILED);
            status.setAside(failed, why);
            LOG.error("Source {} set {} aside: {}", context.name(), failed, Failures.describe(why));
            bad.retire();
        } catch (IOException e) {
            skipped.add(path);
            status.setAside(path, why);
            LOG.error("Source {} skips {} until the next start: {}", context.name(), path, Failures.describe(why));
        }
    }

    private void finishDeliveredFiles() throws IOException {
        List<SpooledFile> done = new ArrayList<>();
        while (!delivering.isEmpty() && delivering.getFirst().isDelivered()) {
            SpooledFile next = delivering.removeFirst();
            if (!isUnchanged(next) || writers.haveOpen(next.seen())) {
                paused.add(next);
            } else if (finish(next)) {
                done.add(next);
            }
        }
        for (Path folder : done.stream()
                .map(each -> LocalFiles.parent(each.seen().path()))
                .filter(Files::isDirectory)
                .collect(Collectors.toSet())) {
            LocalFiles.syncFolder(folder);
        }
        if (!closed) {
            for (SpooledFile each : done) {
                each.retire();
            }
        }
    }

    /** Renames, deletes or marks a file. If that fails the file keeps its stream, so that it is not sent again. */
    private boolean finish(SpooledFile file) throws IOException {
        Closeable watch = () -> {};
        try {
            // A file that is only marked stays in the folder, where a scan sees it grow.
            if (settings.spool().completion() != Spool.Completion.MARK_IN_TRACKER) {
                watch = lateWrites.watch(file.seen(), file.changedAt(writers.shareOurClock()));
            }
            settings.spool().finish(file.end());
            return true;
        } catch (NoSuchFileException goneMeanwhile) {
            paused.add(file);
        } catch (IOException e) {
            skipped.add(file.seen().path());
            LOG.error(
                    "Source {} has delivered {} but cannot mark it as done: {}",
                    context.name(),
                    file.seen().path(),
                    Failures.describe(e));
        }
        watch.close();
        return false;
    }

    /**
     * The channels may be closed by now, so the streams of the files finished here are retired at the next start. No file
     * is deleted, since a new one could get its name and inode before then, and be taken for it.
     */
    @Override
    public void close() throws IOException {
        closed = true;
        status.clear();
        try (lateWrites) {
            for (Deque<SpooledFile> queue : List.of(waiting, paused)) {
                for (SpooledFile file : queue) {
                    file.close();
                }
            }
            if (settings.spool().completion() != Spool.Completion.DELETE) {
                finishDeliveredFiles();
            }
        }
    }
}
