package dev.millrace.sinks.table;

import dev.millrace.api.Batch;
import dev.millrace.api.Metric;
import dev.millrace.api.Rejects;
import dev.millrace.api.load.Compression;
import dev.millrace.api.path.TemplateValues;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.sinks.files.Layout;
import dev.millrace.sinks.files.RollPolicy;
import dev.millrace.sinks.files.SinkFiles;
import dev.millrace.tables.EventRows;
import dev.millrace.tables.ParseQueue;
import dev.millrace.tables.PartitionedWriter;
import dev.millrace.tables.PendingRejects;
import dev.millrace.tables.Selection;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes files that cannot be truncated. They grow under hidden names, and a commit finishes all of them. */
final class TableWriter implements SinkWriter, ParseQueue.Receiver<TableWriter.Slice> {
    /** The rows of one slice, with the values that choose their partitions. */
    record Slice(EventRows rows, TemplateValues values) {}

    private final SinkFiles files;
    private final SinkContext context;
    private final TableContent content;
    private final RollPolicy policy;
    private final PartitionedWriter<Layout.Bucket> partitions;
    private final ParseQueue<Slice> parsing;
    private final PendingRejects rejects = new PendingRejects();
    private final Map<Layout.Bucket, List<Selection>> routed = new LinkedHashMap<>();
    private boolean hasEvents;
    private long opened;
    private long lastWrite;
    private boolean full;

    TableWriter(SinkFiles files, TableContent content, RollPolicy policy) {
        this.files = files;
        this.context = files.context();
        this.content = content;
        this.policy = policy;
        PartitionedWriter.Limits limits = new PartitionedWriter.Limits(policy.size(), policy.count());
        partitions = new PartitionedWriter<>(content.format(), Compression.NONE, limits, new StagedFiles(files));
        parsing = new ParseQueue<>(context, this);
    }

    @Override
    public void write(Batch events) throws IOException {
        lastWrite = context.clock().millis();
        opened = hasEvents ? opened : lastWrite;
        hasEvents = true;
        parsing.add(events, this::parse);
    }

    private Slice parse(Batch events) throws IOException {
        EventRows rows = content.parser().parse(events);
        return new Slice(rows, content.partitionBy().valuesOf(rows));
    }

    @Override
    public void catchUp() throws IOException {
        parsing.drain();
    }

    @Override
    public void encode() throws IOException {
        partitions.write(routed);
        routed.clear();
        int open = partitions.partitions().size();
        long budget = PartitionedWriter.sinkBudget(context, open);
        full |= !partitions.fitInto(budget - rejects.bytes())
                || rejects.bytes() > budget / 2
                || partitions.hasFilledFile()
                || open > policy.maxOpenFiles()
                || open == 0;
        context.memory().holds(partitions.weight() + rejects.bytes());
        context.setGauge(Metric.OPEN_FILES, open);
    }

    @Override
    public void route(Slice slice, Batch whole) throws IOException {
        EventRows rows = slice.rows();
        rejects.add(rows, whole);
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
            forbidden.stream().forEach(event -> bad.add(event, SinkFiles.FORBIDDEN));
            rejects.add(bad, whole);
        }
        buckets.forEach((bucket, indexes) ->
                routed.computeIfAbsent(bucket, any -> new ArrayList<>()).add(new Selection(rows.page(), indexes)));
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
        rejects.report(context);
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

    private record StagedFiles(SinkFiles files) implements PartitionedWriter.Destination<Layout.Bucket> {
        @Override
        public void announce(Collection<Layout.Bucket> buckets) throws IOException {
            files.announce(buckets);
        }

        @Override
        public OutputStream create(Layout.Bucket bucket) throws IOException {
            files.context().alive();
            return files.begin(bucket).out();
        }
    }
}
