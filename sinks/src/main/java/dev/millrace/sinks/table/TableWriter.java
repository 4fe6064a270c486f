package dev.millrace.sinks.table;

import dev.millrace.api.Batch;
import dev.millrace.api.Metric;
import dev.millrace.api.Rejects;
import dev.millrace.api.load.Compression;
import dev.millrace.api.path.TemplateValues;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.sinks.files.FileSet;
import dev.millrace.sinks.files.Layout;
import dev.millrace.sinks.files.RollPolicy;
import dev.millrace.storage.Workers;
import dev.millrace.tables.EventRows;
import dev.millrace.tables.PartitionedWriter;
import dev.millrace.tables.Selection;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;

/** Writes files that cannot be truncated. They grow under hidden names, and a commit finishes all of them. */
final class TableWriter implements SinkWriter {
    private static final Metric UNUSED_MEMBERS = Metric.counter("UnusedMemberCount");

    /** A batch is parsed in slices of about this size, each on any core. */
    private static final int SLICE_BYTES = 512 << 10;

    /** Rows are encoded once this many bytes of events wait, so that each partition gets more than a few at a time. */
    private static final int ENCODE_BYTES = 2 << 20;

    /** However large the heap, the open files hold no more than this together, or that much each if they are many. */
    private static final long USEFUL_BYTES = 64 << 20;

    private static final long USEFUL_BYTES_PER_FILE = 4 << 20;

    /** The rows of one slice, with the values that choose their partitions. */
    private record Slice(EventRows rows, TemplateValues values) {}

    /** A slice that is being parsed, and the batch that it is part of. */
    private record Parsing(Future<Slice> slice, int bytes, Batch whole) {}

    private final FileSet files;
    private final SinkContext context;
    private final TableContent content;
    private final RollPolicy policy;
    private final PartitionedWriter<Layout.Bucket> partitions;

    /** These become dead letters only once the files are written, so that a retry does not repeat them. */
    private final List<Rejects> rejects = new ArrayList<>();

    /** The bytes of the batches that those dead letters keep in memory. */
    private long rejectedBytes;

    private final Deque<Parsing> parsing = new ArrayDeque<>();
    private long parsingBytes;
    private long unusedMembers;
    private boolean hasEvents;
    private long opened;
    private long lastWrite;
    private boolean full;

    TableWriter(FileSet files, TableContent content, RollPolicy policy) {
        this.files = files;
        this.context = files.context();
        this.content = content;
        this.policy = policy;
        PartitionedWriter.Limits limits = new PartitionedWriter.Limits(policy.size(), policy.count());
        partitions = new PartitionedWriter<>(content.format(), Compression.NONE, limits, new StagedFiles(files));
    }

    @Override
    public void write(Batch events) throws IOException {
        lastWrite = context.clock().millis();
        opened = hasEvents ? opened : lastWrite;
        hasEvents = true;
        int count = Math.max(1, Math.min(events.size(), events.bytes() / SLICE_BYTES));
        for (long index = 0; index < count; index++) {
            Batch part =
                    events.slice((int) (events.size() * index / count), (int) (events.size() * (index + 1) / count));
            parsing.add(new Parsing(Workers.submit(() -> parse(part)), part.bytes(), events));
            parsingBytes += part.bytes();
            long lookAhead = Math.min((long) Workers.CORES * SLICE_BYTES, context.memoryShare() / 8);
            if (parsingBytes >= lookAhead + Math.min(ENCODE_BYTES, context.memoryShare() / 8)) {
                encodeAllBut(lookAhead);
            }
        }
    }

    private Slice parse(Batch events) throws IOException {
        EventRows rows = content.parser().parse(events);
        return new Slice(rows, content.partitionBy().valuesOf(rows));
    }

    @Override
    public void catchUp() throws IOException {
        if (!parsing.isEmpty()) {
            encodeAllBut(-1);
        }
    }

    /** Encodes the oldest slices, until those that are left have at most that many bytes. */
    private void encodeAllBut(long bytes) throws IOException {
        Map<Layout.Bucket, List<Selection>> routed = new LinkedHashMap<>();
        while (!parsing.isEmpty() && parsingBytes > bytes) {
            Parsing oldest = parsing.removeFirst();
            parsingBytes -= oldest.bytes();
            route(Workers.finish(oldest.slice()), routed, oldest.whole());
        }
        partitions.write(routed);
        int open = partitions.partitions().size();
        long budget =
                Math.min(context.memory().available() / 4 * 3, Math.max(USEFUL_BYTES, open * USEFUL_BYTES_PER_FILE));
        full |= !partitions.fitInto(budget - rejectedBytes)
                || rejectedBytes > budget / 2
                || partitions.hasFilledFile()
                || open > policy.maxOpenFiles()
                || open == 0;
        context.memory().holds(partitions.weight() + rejectedBytes);
        context.setGauge(Metric.OPEN_FILES, open);
    }

    private void route(Slice slice, Map<Layout.Bucket, List<Selection>> routed, Batch whole) throws IOException {
        EventRows rows = slice.rows();
        rows.rejects().ifPresent(bad -> keep(bad, whole));
        unusedMembers += rows.unusedMembers();
        files.markers()
                .observe(
                        slice.values(),
                        whole.span(),
                        row -> content.partitionBy().hasOwnTime(rows.page(), row));
        Map<Layout.Bucket, int[]> buckets = files.layout().partition(slice.values());
        BitSet forbidden = new BitSet();
        for (Map.Entry<Layout.Bucket, int[]> bucket : buckets.entrySet()) {
            if (partitions.partitions().contains(bucket.getKey()) || routed.containsKey(bucket.getKey())) {
                continue;
            }
            if (files.isForbidden(bucket.getKey().folder())) {
                Arrays.stream(bucket.getValue()).forEach(row -> forbidden.set(rows.events()[row]));
            } else {
                files.markers().track(slice.values(), bucket.getValue()[0]);
            }
        }
        if (!forbidden.isEmpty()) {
            // All rows of such an event go, so that it can be sent again whole.
            buckets.replaceAll((bucket, indexes) -> Arrays.stream(indexes)
                    .filter(row -> !forbidden.get(rows.events()[row]))
                    .toArray());
            buckets.values().removeIf(indexes -> indexes.length == 0);
            Rejects bad = new Rejects(rows.batch());
            forbidden.stream().forEach(event -> bad.add(event, FileSet.FORBIDDEN));
            keep(bad, whole);
        }
        buckets.forEach((bucket, indexes) ->
                routed.computeIfAbsent(bucket, any -> new ArrayList<>()).add(new Selection(rows.page(), indexes)));
    }

    private void keep(Rejects bad, Batch whole) {
        rejects.add(bad);
        rejectedBytes += whole.bytes();
    }

    @Override
    public boolean wantsCommit() {
        return full
                || (hasEvents
                        ? policy.dueAt(opened, lastWrite) <= context.clock().millis()
                        : files.wantsCommit());
    }

    @Override
    public Progress prepare() throws IOException {
        catchUp();
        partitions.finish();
        for (Rejects bad : rejects) {
            bad.deadLetter(context);
        }
        context.counter(UNUSED_MEMBERS).inc(unusedMembers);
        rejects.clear();
        rejectedBytes = 0;
        unusedMembers = 0;
        hasEvents = false;
        full = false;
        context.memory().holds(0);
        context.setGauge(Metric.OPEN_FILES, 0);
        return files.prepare();
    }

    @Override
    public void publish() throws IOException {
        files.publish();
    }

    @Override
    public void finish() {
        full |= hasEvents;
    }

    @Override
    public void close() throws IOException {
        context.memory().holds(0);
        files.close();
    }

    private record StagedFiles(FileSet files) implements PartitionedWriter.Destination<Layout.Bucket> {
        @Override
        public void announce(Collection<Layout.Bucket> buckets) throws IOException {
            files.announce(buckets);
        }

        @Override
        public OutputStream create(Layout.Bucket bucket) throws IOException {
            files.context().alive();
            return files.begin(bucket).asStream();
        }
    }
}
