package dev.millrace.iceberg.load;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.PageFiller;
import dev.millrace.api.page.Schema;
import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.iceberg.table.IcebergTypes;
import dev.millrace.iceberg.table.TaskRows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/** The tasks of one scan of a table. */
final class ScanPlan implements Input.Plan {
    private final OpenCatalog catalog;
    private final Table table;
    private final org.apache.iceberg.Schema projection;
    private final Schema schema;
    private final List<Data> tasks = new ArrayList<>();
    private final Map<String, FileScanTask> pieces = new HashMap<>();

    /** It closes the catalog. */
    ScanPlan(OpenCatalog catalog, TableScan scan, List<Types.NestedField> columns) throws IOException {
        this.catalog = catalog;
        table = scan.table();
        projection = new org.apache.iceberg.Schema(columns);
        schema = new Schema(columns.stream().map(IcebergTypes::fieldOf).toList());
        List<FileScanTask> files = catalog.call("plan the scan of " + table.name(), () -> {
            List<FileScanTask> all = new ArrayList<>();
            try (CloseableIterable<FileScanTask> planned = scan.planFiles()) {
                planned.forEach(file -> file.split(scan.targetSplitSize()).forEach(all::add));
            }
            return all;
        });
        files.sort(Comparator.comparing(
                        (FileScanTask task) -> requireNonNullElse(task.file().dataSequenceNumber(), 0L))
                .thenComparing(task -> task.file().location())
                .thenComparingLong(FileScanTask::start));
        for (FileScanTask piece : files) {
            // The snapshot is part of a task, since a later one may delete rows of the same file.
            Data task = Data.NONE
                    .with("snapshot", scan.snapshot().snapshotId())
                    .with("path", piece.file().location())
                    .with("start", piece.start());
            tasks.add(task);
            pieces.put(key(task), piece);
        }
    }

    private static String key(Data task) {
        return task.number("start") + " " + task.text("path");
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public List<Data> tasks() {
        return tasks;
    }

    @Override
    public boolean isRepeatable() {
        return true;
    }

    @Override
    public long bytes(Data task) {
        return requireNonNull(pieces.get(key(task))).length();
    }

    @Override
    public Data read(Data task, PageConsumer consumer) throws IOException {
        FileScanTask piece = requireNonNull(pieces.get(key(task)));
        PageFiller pages = new PageFiller(schema, piece.file().location(), consumer);
        catalog.call("read " + piece.file().location(), () -> {
            try (CloseableIterable<Record> rows = TaskRows.read(table, piece, projection)) {
                for (Record record : rows) {
                    pages.add((column, cells, row) ->
                            RecordValues.set(schema.field(column), record.get(column), cells, row));
                }
            }
            return true;
        });
        pages.flush();
        consumer.advance(piece.length());
        return Data.NONE;
    }

    @Override
    public void close() throws IOException {
        catalog.close();
    }

    @Override
    public Data shared() {
        return tasks.isEmpty()
                ? Data.NONE
                : Data.NONE.with("snapshot", tasks.get(0).number("snapshot"));
    }
}
