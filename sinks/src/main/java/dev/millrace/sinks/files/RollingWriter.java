package dev.millrace.sinks.files;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Metric;
import dev.millrace.api.Rejects;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.Serializer;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes serialized events into files that are rolled one by one. A commit flushes and syncs those that stay open or,
 * where files cannot grow, rolls them all. */
final class RollingWriter implements SinkWriter {
    /** About what the buffers of an open file, and of its HDFS stream, take between two commits. */
    private static final long BYTES_PER_FILE = 48 << 10;

    /** The key of an open file. The kind keeps apart events that the serializer cannot mix, such as those of two schemas. */
    private record Key(Layout.Bucket bucket, @Nullable String kind) {}

    private final SinkFiles files;
    private final SinkContext context;
    private final Serializer serializer;
    private final RollPolicy policy;

    /** The open files, with the least recently used one first. */
    private final Map<Key, OutputFile> open = new LinkedHashMap<>(16, 0.75f, true);

    /** The events for forbidden folders. They become dead letters only once the files are durable, so a retry repeats none. */
    private final Map<Batch, Rejects> forbidden = new LinkedHashMap<>();

    /** The time from which a commit is wanted, because a file is due to roll or has been rolled. */
    private long nextDue = Long.MAX_VALUE;

    RollingWriter(SinkFiles files, Serializer serializer, RollPolicy policy) {
        this.files = files;
        this.context = files.context();
        this.serializer = serializer;
        this.policy = policy;
    }

    @Override
    public void write(Batch events) throws IOException {
        long now = context.clock().millis();
        Batch batch = serializer.rejectInvalid(events, context);
        HeaderValues schemaKeys = serializer.schemaKeys(batch);
        files.markers().observe(batch, batch.span(), event -> true);
        Map<Layout.Bucket, int[]> buckets = files.layout().partition(batch);
        // Each announcement is a synced record of the whole progress, so one serves the batch.
        files.announce(buckets.keySet());
        for (Map.Entry<Layout.Bucket, int[]> bucket : buckets.entrySet()) {
            int[] indexes = bucket.getValue();
            for (int first = 0, end; first < indexes.length; first = end) {
                Key key = new Key(bucket.getKey(), schemaKeys.text(indexes[first]));
                end = endOfKind(schemaKeys, indexes, first);
                write(key, batch, indexes, first, end, now);
            }
        }
    }

    /** Writes the events that {@code [first, end)} of some indexes name. */
    private void write(Key key, Batch batch, int[] indexes, int first, int end, long now) throws IOException {
        for (int next = first; next < end; ) {
            OutputFile file = open.get(key);
            if (file == null) {
                file = begin(key);
                if (file == null) {
                    Rejects rejects = forbidden.computeIfAbsent(batch, Rejects::new);
                    Arrays.stream(indexes, next, end).forEach(event -> rejects.add(event, SinkFiles.FORBIDDEN));
                    return;
                }
                files.markers().track(batch, indexes[next]);
            }
            do {
                int from = indexes[next];
                next += file.write(batch, from, from + runLength(indexes, next, end), policy, now) - from;
            } while (next < end && !file.isFull(policy));
            if (!files.canGrow() && isSmallRest(batch, indexes, next, end)) {
                // The commit that follows a roll would make a tiny file of these.
                for (int count; next < end; next += count) {
                    count = runLength(indexes, next, end);
                    file.writeAll(batch, indexes[next], indexes[next] + count, now);
                }
            }
            nextDue = Math.min(nextDue, file.dueAt(policy));
            if (file.isFull(policy)) {
                roll(key);
            }
        }
    }

    /** Whether some events would make a file that is full by size only a little larger. A count is kept exactly. */
    private boolean isSmallRest(Batch batch, int[] indexes, int first, int end) {
        long room = policy.count() > 0 ? 0 : policy.size() / 8;
        for (int at = first; at < end && room > 0; at++) {
            room -= batch.length(indexes[at]) + 1;
        }
        return room > 0;
    }

    /** Counts the indexes from {@code first} on that follow each other without a gap. */
    private static int runLength(int[] indexes, int first, int end) {
        if (indexes[end - 1] - indexes[first] == end - 1 - first) {
            return end - first;
        }
        int length = 1;
        while (indexes[first + length] == indexes[first] + length) {
            length++;
        }
        return length;
    }

    private static int endOfKind(HeaderValues schemaKeys, int[] indexes, int first) {
        int end = schemaKeys.isShared() ? indexes.length : first + 1;
        while (end < indexes.length && Objects.equals(schemaKeys.text(indexes[end]), schemaKeys.text(indexes[first]))) {
            end++;
        }
        return end;
    }

    /** Opens a file, and first rolls another if too many are open. It returns null if the folder is forbidden. */
    private @Nullable OutputFile begin(Key key) throws IOException {
        long affordable = Math.max(1, context.memory().available() / BYTES_PER_FILE);
        if (open.size() >= Math.min(policy.maxOpenFiles(), affordable)) {
            roll(open.keySet().iterator().next());
        }
        Optional<SinkFiles.OpenFile> staged = files.beginIfPermitted(key.bucket());
        if (staged.isEmpty()) {
            return null;
        }
        OutputFile file = new OutputFile(staged.get(), serializer, context);
        open.put(key, file);
        context.memory().holds(open.size() * BYTES_PER_FILE);
        return file;
    }

    private void roll(Key key) throws IOException {
        requireNonNull(open.remove(key)).close();
        context.memory().holds(open.size() * BYTES_PER_FILE);
        nextDue = 0;
    }

    @Override
    public Progress prepare() throws IOException {
        long now = context.clock().millis();
        rollIf(file -> !files.canGrow() || file.dueAt(policy) <= now);
        nextDue = Long.MAX_VALUE;
        for (OutputFile file : open.values()) {
            file.flush(open.size() > 1);
        }
        for (OutputFile file : open.values()) {
            file.sync();
            nextDue = Math.min(nextDue, file.dueAt(policy));
        }
        context.setGauge(Metric.OPEN_FILES, open.size());
        Progress progress = files.prepare();
        for (Rejects rejects : forbidden.values()) {
            rejects.deadLetter(context);
        }
        forbidden.clear();
        return progress;
    }

    @Override
    public void publish() throws IOException {
        files.publish();
    }

    @Override
    public boolean wantsCommit() {
        return nextDue <= context.clock().millis() || files.wantsCommit();
    }

    @Override
    public void finish() throws IOException {
        rollIf(file -> true);
    }

    @Override
    public void close() throws IOException {
        context.memory().holds(0);
        files.close();
    }

    private void rollIf(Predicate<OutputFile> due) throws IOException {
        for (Map.Entry<Key, OutputFile> entry : new LinkedHashMap<>(open).entrySet()) {
            if (due.test(entry.getValue())) {
                roll(entry.getKey());
            }
        }
    }
}
