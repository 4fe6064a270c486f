package dev.millrace.sources.spooldir;

import dev.millrace.api.Batch;
import dev.millrace.api.Column;
import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.sources.files.Sighting;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads spooled files one after another. Each is a stream whose offsets count its events, and is known by its path,
 * inode, size and time. A file is marked as done only when all its events are safe, and its stream is forgotten only
 * when that mark is synced.
 */
final class SpoolReader implements SourceReader {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolReader.class);

    /** A file that was written this recently may still be being copied in. */
    private static final Duration SETTLE = Duration.ofMillis(500);

    private static final class Spooled {
        final String stream;
        final long begin;
        Sighting file;
        long put;
        int unfinished;

        Spooled(String stream, long begin, Sighting file, long put) {
            this.stream = stream;
            this.begin = begin;
            this.file = file;
            this.put = put;
        }

        /** A new stream, from some event of a file on. */
        static Spooled from(long event, Sighting file) {
            return new Spooled(Long.toHexString(ThreadLocalRandom.current().nextLong()), event, file, event);
        }
    }

    private final SpoolSource settings;
    private final SourceContext context;
    private final Deque<Spooled> waiting = new ArrayDeque<>();
    private final Deque<Spooled> read = new ArrayDeque<>();
    private final Set<Path> stuck = new HashSet<>();
    private Deserializer.@Nullable Events events;
    private long eventsRead;
    private boolean closed;
    private Deadline nextScan = Deadline.in(Duration.ZERO);

    SpoolReader(SpoolSource settings, SourceContext context) throws IOException {
        this.settings = settings;
        this.context = context;
        Map<String, Sighting> present =
                waitingFiles().stream().collect(Collectors.toMap(SpoolReader::note, file -> file));
        for (Position position : context.positions()) {
            Sighting file = present.remove(position.note());
            if (file != null) {
                waiting.add(new Spooled(position.stream(), position.begin(), file, position.offset()));
            } else {
                retire(position.stream(), position.offset());
            }
        }
    }

    private List<Sighting> waitingFiles() throws IOException {
        return settings.spool().waiting(folder -> {
            if (stuck.add(folder)) {
                LOG.warn("Source {} may not read the folder {}; it keeps trying", context.name(), folder);
            }
        });
    }

    private static String note(Sighting file) {
        return "spool-1 " + file.inode() + " " + file.size() + " " + file.modified() + " " + file.path();
    }

    @Override
    public boolean poll() throws IOException {
        completeSafeFiles();
        if (waiting.isEmpty() && nextScan.hasPassed()) {
            scan();
        }
        Spooled next = waiting.peekFirst();
        if (next == null) {
            return false;
        }
        try {
            readSome(next);
        } catch (Deserializer.BadFile | AccessDeniedException e) {
            endFile();
            setAside(next, e);
        } catch (NoSuchFileException e) {
            endFile();
            retire(next.stream, next.put);
        }
        return true;
    }

    private void scan() throws IOException {
        Set<Path> known = read.stream().map(each -> each.file.path()).collect(Collectors.toSet());
        for (Sighting file : waitingFiles()) {
            if (!known.contains(file.path())
                    && !stuck.contains(file.path())
                    && Math.abs(context.clock().millis() - file.modified()) >= SETTLE.toMillis()) {
                waiting.add(Spooled.from(0, file));
            }
        }
        nextScan = Deadline.in(settings.pollDelay());
    }

    private void readSome(Spooled current) throws IOException {
        if (events == null) {
            Sighting now = Sighting.of(current.file.path());
            if (now == null || !now.isSameFile(current.file)) {
                throw new NoSuchFileException(current.file.path().toString());
            }
            current.file = now;
            events = settings.deserializer().open(now.path(), context);
            eventsRead = 0;
        }
        List<Batch> batches = events.next();
        if (batches == null) {
            current.unfinished = events.unfinished();
            endFile();
            read.addLast(current);
            return;
        }
        for (Batch batch : batches) {
            long first = eventsRead;
            eventsRead += batch.size();
            if (eventsRead > current.put) {
                Batch fresh = settings.withHeaders(
                        batch.slice((int) (current.put - first), batch.size()), current.file.path());
                Span span = new Span(
                        current.stream, current.begin, current.put, eventsRead, note(current.file), Span.Kind.RETAINED);
                context.put(fresh.at(
                        span,
                        Column.ofNumbers(
                                LongStream.range(current.put, eventsRead).toArray())));
                current.put = eventsRead;
            }
        }
    }

    private void endFile() throws IOException {
        waiting.removeFirst();
        closeEvents();
    }

    private void setAside(Spooled bad, IOException why) throws IOException {
        context.counter("GenericProcessingFail").inc();
        try {
            LOG.error(
                    "Source {} set {} aside: {}",
                    context.name(),
                    Spool.rename(bad.file.path(), Spool.FAILED),
                    Failures.describe(why));
            retire(bad.stream, bad.put);
        } catch (IOException e) {
            stuck.add(bad.file.path());
            LOG.error(
                    "Source {} skips {} until the next start: {}",
                    context.name(),
                    bad.file.path(),
                    Failures.describe(why));
        }
    }

    private void completeSafeFiles() throws IOException {
        List<Spooled> done = new ArrayList<>();
        while (!read.isEmpty()
                && (read.getFirst().put == read.getFirst().begin
                        || context.safeOffset(read.getFirst().stream) >= read.getFirst().put)) {
            Spooled next = read.removeFirst();
            Sighting now = Sighting.of(next.file.path());
            if (now != null && now.isSameFile(next.file) && now.size() > next.file.size()) {
                // It was still being written. A line that was cut off is sent again, whole, and offsets never go back.
                waiting.addLast(Spooled.from(next.put - next.unfinished, now));
                done.add(next);
            } else if (now == null || !now.isSameFile(next.file) || complete(next.file, now)) {
                done.add(next);
            }
        }
        for (Path folder : done.stream()
                .map(each -> LocalFiles.parent(each.file.path()))
                .filter(Files::isDirectory)
                .collect(Collectors.toSet())) {
            LocalFiles.syncFolder(folder);
        }
        for (Spooled each : done) {
            retire(each.stream, each.put);
        }
    }

    /** A file that cannot be marked keeps its position, so it is not sent again. */
    private boolean complete(Sighting asRead, Sighting now) {
        try {
            // One that was written over in place is a new file, which the next scan finds.
            if (asRead.equals(now)) {
                settings.spool().complete(now);
            }
            return true;
        } catch (IOException e) {
            stuck.add(now.path());
            LOG.error(
                    "Source {} has delivered {} but cannot mark it as done: {}",
                    context.name(),
                    now.path(),
                    Failures.describe(e));
            return false;
        }
    }

    private void retire(String stream, long offset) throws IOException {
        if (!closed) {
            context.put(Batch.marker(new Span(stream, 0, offset, offset, "", Span.Kind.LAST)));
        }
    }

    private void closeEvents() throws IOException {
        if (events != null) {
            events.close();
            events = null;
        }
    }

    /** The channels may be closed by now, so the streams of the files marked here are retired at the next start. */
    @Override
    public void close() throws IOException {
        closed = true;
        closeEvents();
        completeSafeFiles();
    }
}
