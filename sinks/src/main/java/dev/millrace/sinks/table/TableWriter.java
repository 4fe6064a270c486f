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
import dev.millrace.storage.commit.StagedFile;
import dev.millrace.tables.EventParser;
import dev.millrace.tables.EventRows;
import dev.millrace.tables.PartitionBuffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Writes files that cannot be truncated. It buffers rows, and at a commit writes one whole file after another. */
final class TableWriter implements SinkWriter {
    private final FileSet files;
    private final SinkContext context;
    private final TableContent content;
    private final EventParser parser;
    private final RollPolicy policy;
    private final PartitionBuffer<Layout.Bucket> buffer = new PartitionBuffer<>();

    /** These become dead letters only once the files are written, so that a retry does not repeat them. */
    private final List<Rejects> rejects = new ArrayList<>();

    private long opened;
    private long lastWrite;
    private boolean full;

    TableWriter(FileSet files, TableContent content, RollPolicy policy) {
        this.files = files;
        this.context = files.context();
        this.content = content;
        this.parser = content.eventParser();
        this.policy = policy;
    }

    @Override
    public void write(Batch events) throws IOException {
        EventRows rows = parser.parse(events);
        rows.rejects().ifPresent(rejects::add);
        lastWrite = context.clock().millis();
        opened = buffer.hasPages() ? opened : lastWrite;
        buffer.add(rows.page());
        TemplateValues values = content.partitionBy().valuesOf(rows);
        files.markers()
                .observe(values, events.span(), row -> content.partitionBy().hasOwnTime(rows.page(), row));
        Layout layout = files.layout();
        BitSet forbidden = new BitSet();
        for (int from = 0, to; from < values.size(); from = to) {
            to = layout.run(values, from);
            if (!buffer.partitions().containsKey(layout.bucket())) {
                if (files.isForbidden(layout.bucket().folder())) {
                    Arrays.stream(rows.events(), from, to).forEach(forbidden::set);
                    continue;
                }
                files.markers().track(values, from);
            }
            var assigned = buffer.assign(layout.bucket(), from, to);
            full |= policy.isFull(assigned.size(), assigned.inputBytes());
        }
        if (!forbidden.isEmpty()) {
            reject(rows, forbidden);
        }
        int partitions = buffer.partitions().size();
        full |= buffer.weight() > context.memoryShare() || partitions > policy.maxOpenFiles() || partitions == 0;
        context.setGauge(Metric.OPEN_FILES, partitions);
    }

    /** Makes dead letters of events in the last batch. All their rows go, so that each can be sent again whole. */
    private void reject(EventRows rows, BitSet events) {
        Rejects forbidden = new Rejects(rows.batch());
        events.stream().forEach(event -> forbidden.add(event, FileSet.FORBIDDEN));
        rejects.add(forbidden);
        buffer.unassign(row -> events.get(rows.events()[row]));
    }

    @Override
    public boolean wantsCommit() {
        return full
                || (buffer.hasPages()
                        ? policy.dueAt(opened, lastWrite) <= context.clock().millis()
                        : files.wantsCommit());
    }

    @Override
    public Progress prepare() throws IOException {
        files.announce(buffer.partitions().keySet());
        for (var partition : buffer.partitions().entrySet()) {
            var rows = partition.getValue();
            int perFile = (int) (policy.count() == 0 ? rows.size() : Math.min(policy.count(), rows.size()));
            for (int from = 0; from < rows.size(); from += perFile) {
                StagedFile file = files.begin(partition.getKey());
                rows.write(
                        from,
                        Math.min(rows.size(), from + perFile),
                        content.format().open(file.out(), Compression.NONE));
                file.close();
                context.alive();
            }
        }
        for (Rejects bad : rejects) {
            bad.deadLetter(context);
        }
        rejects.clear();
        buffer.clear();
        full = false;
        context.setGauge(Metric.OPEN_FILES, 0);
        return files.prepare();
    }

    @Override
    public void publish() throws IOException {
        files.publish();
    }

    @Override
    public void finish() {
        full |= buffer.hasPages();
    }

    @Override
    public void close() throws IOException {
        files.close();
    }
}
