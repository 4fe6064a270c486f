package dev.millrace.sinks.table;

import dev.millrace.api.Batch;
import dev.millrace.api.Metric;
import dev.millrace.api.Rejects;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.records.Compression;
import dev.millrace.sinks.files.FileSet;
import dev.millrace.sinks.files.Layout;
import dev.millrace.sinks.files.RollPolicy;
import dev.millrace.sinks.files.StagedFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/**
 * Writes files that cannot be cut. It gathers rows as pages, and at a commit writes one whole file after another. So an open
 * partition costs a list of row numbers, and not a Parquet writer's buffers and an HDFS stream.
 */
final class TableWriter implements SinkWriter {
    /** About what a page takes for each column, besides its values. */
    private static final int COLUMN_WEIGHT = 160;

    private final FileSet files;
    private final SinkContext context;
    private final Records records;
    private final Parser.RecordReader reader;
    private final RollPolicy policy;
    private final List<Page> pages = new ArrayList<>();
    private final Map<Layout.Bucket, Rows> buckets = new LinkedHashMap<>();

    /** Kept until the files are written, so that a retry does not repeat them. */
    private final List<Rejects> rejects = new ArrayList<>();

    private long weight;
    private long opened;
    private long lastWrite;
    private boolean full;

    TableWriter(FileSet files, Records records, RollPolicy policy) {
        this.files = files;
        this.context = files.context();
        this.records = records;
        this.reader = records.parser().recordReader().orElseThrow();
        this.policy = policy;
    }

    @Override
    public void write(Batch events) throws IOException {
        EventRows rows = EventRows.of(events, records, reader);
        if (rows.hasRejects()) {
            rejects.add(rows.rejects());
        }
        lastWrite = context.clock().millis();
        opened = pages.isEmpty() ? lastWrite : opened;
        pages.add(rows.page());
        weight += rows.page().weight()
                + (long) COLUMN_WEIGHT * rows.page().columns().size();

        Batch filed = records.filing().headers(rows);
        files.markers().saw(filed, events.span(), row -> records.filing().hasOwnTime(rows.page(), row));
        Layout layout = files.layout();
        BitSet refused = new BitSet();
        for (int row = 0; row < filed.size(); ) {
            int end = layout.run(filed, row);
            if (!buckets.containsKey(layout.bucket())
                    && files.isForbidden(layout.bucket().folder())) {
                while (row < end) {
                    refused.set(rows.events()[row++]);
                }
                continue;
            }
            Rows bucket = buckets.computeIfAbsent(layout.bucket(), any -> new Rows());
            if (bucket.size == 0) {
                files.markers().expect(filed, row);
            }
            for (; row < end; row++) {
                bucket.add(pages.size() - 1, row, rows.page().length(row));
            }
            full |= policy.isFull(bucket.size, bucket.bodyBytes);
        }
        if (!refused.isEmpty()) {
            refuse(rows, refused);
        }
        full |= weight > context.memoryShare() || buckets.size() > policy.maxOpenFiles() || buckets.isEmpty();
        context.setGauge(Metric.OPEN_FILES, buckets.size());
    }

    /** Makes dead letters of events of the last page. All their rows go, so that each can be sent again whole. */
    private void refuse(EventRows rows, BitSet events) {
        Rejects forbidden = new Rejects(rows.batch());
        events.stream().forEach(event -> forbidden.add(event, FileSet.FORBIDDEN));
        rejects.add(forbidden);
        buckets.values().forEach(bucket -> bucket.removeIf(pages.size() - 1, row -> events.get(rows.events()[row])));
        buckets.values().removeIf(bucket -> bucket.size == 0);
    }

    @Override
    public boolean wantsCommit() {
        return full
                || (pages.isEmpty()
                        ? files.wantsCommit()
                        : policy.dueAt(opened, lastWrite) <= context.clock().millis());
    }

    @Override
    public Progress prepare() throws IOException {
        files.announce(buckets.keySet().stream().map(Layout.Bucket::folder).toList());
        for (Map.Entry<Layout.Bucket, Rows> bucket : buckets.entrySet()) {
            Rows rows = bucket.getValue();
            int most = (int) (policy.count() == 0 ? rows.size : Math.min(policy.count(), rows.size));
            for (int from = 0; from < rows.size; from += most) {
                writeFile(bucket.getKey(), rows, from, Math.min(rows.size, from + most));
            }
        }
        for (Rejects bad : rejects) {
            bad.deadLetter(context);
        }
        rejects.clear();
        buckets.clear();
        pages.clear();
        weight = 0;
        full = false;
        context.setGauge(Metric.OPEN_FILES, 0);
        return files.prepare();
    }

    private void writeFile(Layout.Bucket bucket, Rows rows, int from, int to) throws IOException {
        StagedFile file = files.begin(bucket);
        PageWriter writer = records.format().open(file.out(), Compression.Chain.NONE);
        for (int first = from, end = from; first < to; first = end) {
            while (end < to && rows.pages[end] == rows.pages[first]) {
                end++;
            }
            writer.encode(pages.get(rows.pages[first]).pick(Arrays.copyOfRange(rows.rows, first, end)))
                    .write();
        }
        writer.finish();
        file.close();
        context.alive();
    }

    @Override
    public void publish() throws IOException {
        files.publish();
    }

    @Override
    public void finish() {
        full |= !pages.isEmpty();
    }

    @Override
    public void close() throws IOException {
        files.close();
    }

    /** The rows of one bucket, each as the index of its page and its index there. */
    private static final class Rows {
        private int[] pages = new int[16];
        private int[] rows = new int[16];
        private int size;
        private long bodyBytes;

        /** Removes rows of the last page that was added. */
        void removeIf(int page, IntPredicate unwanted) {
            int kept = size;
            while (kept > 0 && pages[kept - 1] == page) {
                kept--;
            }
            for (int i = kept; i < size; i++) {
                if (!unwanted.test(rows[i])) {
                    rows[kept++] = rows[i];
                }
            }
            size = kept;
        }

        void add(int page, int row, int bytes) {
            if (size == rows.length) {
                pages = Arrays.copyOf(pages, size * 2);
                rows = Arrays.copyOf(rows, size * 2);
            }
            pages[size] = page;
            rows[size++] = row;
            bodyBytes += bytes;
        }
    }
}
