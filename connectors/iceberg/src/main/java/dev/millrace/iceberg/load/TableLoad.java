package dev.millrace.iceberg.load;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.Page;
import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.iceberg.table.NewDataFiles;
import dev.millrace.iceberg.table.Orphans;
import dev.millrace.iceberg.table.TableFormat;
import dev.millrace.storage.Requests;
import dev.millrace.tables.PartitionedWriter;
import dev.millrace.tables.Selection;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PendingUpdate;
import org.apache.iceberg.ReplacePartitions;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;

/** One run of the iceberg output. Its tasks write data files, and one snapshot commits them all. */
final class TableLoad implements Output.Load {
    private static final String FILES = "files";
    private static final String RUN = "run";
    private static final String TABLE_ID = "table_uuid";

    private final OpenCatalog catalog;
    private final Table table;
    private final LoadSettings.Mode mode;
    private final LoadRuns runs;
    private final TableFormat format;

    private final AtomicLong fileCount = new AtomicLong();
    private final Requests requests = new Requests();
    private String run = LoadRuns.newId();

    /** Tells the files of this process from those of the run's other processes. */
    private String process = "";

    private boolean hasStrayFiles;
    private boolean isNoted;
    private boolean hasCommitted;

    /** It closes the catalog. */
    TableLoad(OpenCatalog catalog, Table table, Output.Job job, LoadSettings.Mode mode) throws IOException {
        this.catalog = catalog;
        this.table = table;
        this.mode = mode;
        runs = new LoadRuns(catalog, table, job.owner());
        format = TableFormat.of(table, job.schema());
    }

    @Override
    public synchronized Data share() throws IOException {
        noteRun();
        return Data.NONE.with(RUN, run);
    }

    /** Makes this load write files for the coordinator's run. */
    TableLoad attached(Data shared) {
        run = shared.text(RUN);
        process = LoadRuns.newId() + "-";
        isNoted = true;
        return this;
    }

    @Override
    public void adopt(List<Data> reports, boolean hadOtherAttempts) {
        hasStrayFiles = hadOtherAttempts;
    }

    private void noteRun() throws IOException {
        if (!isNoted) {
            runs.note(run);
            isNoted = true;
        }
    }

    @Override
    public synchronized Output.Writer open(int task) throws IOException {
        noteRun();
        return new TaskWriter(
                new NewDataFiles(
                        catalog, table, format, () -> run + "-" + process + fileCount.getAndIncrement(), requests),
                table.uuid());
    }

    private final class TaskWriter implements Output.Writer {
        private final NewDataFiles files;
        private Data report;

        TaskWriter(NewDataFiles files, UUID tableId) {
            this.files = files;
            report = Data.NONE.with(RUN, run).with(TABLE_ID, tableId.toString());
        }

        @Override
        public Step encode(Page page) {
            int rejected = page.rejected().size();
            format.rejectInvalid(page);
            if (page.rejected().size() > rejected) {
                return () -> {
                    throw new BadDataException(page.source() + " has a value that the table cannot hold");
                };
            }
            Map<StructLike, List<Selection>> rows = new LinkedHashMap<>();
            format.partition(page)
                    .forEach((partition, indexes) -> rows.put(partition, List.of(new Selection(page, indexes))));
            return () -> {
                files.partitions().write(rows);
                if (!files.partitions().fitInto(PartitionedWriter.TASK_BUDGET)) {
                    files.partitions().finish();
                }
            };
        }

        @Override
        public void finish() throws IOException {
            report = report.with(
                    FILES,
                    files.finish().stream()
                            .map(file -> NewDataFiles.toJson(file, table))
                            .toList());
        }

        @Override
        public Data report() {
            return report;
        }

        @Override
        public void close() {
            files.abandon();
        }
    }

    private boolean isOfThisTable(Data report) {
        return report.text(TABLE_ID).equals(table.uuid().toString());
    }

    private List<DataFile> decode(List<Data> reports) {
        return reports.stream()
                .flatMap(report -> report.texts(FILES).stream())
                .map(json -> NewDataFiles.fromJson(json, table))
                .toList();
    }

    @Override
    public boolean holds(Data report) throws IOException {
        return isOfThisTable(report) && allExist(decode(List.of(report)));
    }

    private boolean allExist(List<DataFile> files) throws IOException {
        return !requests.map(
                        files,
                        file -> catalog.call(
                                "look up " + file.location(),
                                () -> table.io().newInputFile(file.location()).exists()))
                .contains(false);
    }

    @Override
    public void discardAllBut(List<Data> reports) throws IOException {
        runs.discardAllBut(
                decode(reports).stream()
                        .map(file -> Orphans.nameOf(file.location()))
                        .collect(Collectors.toSet()),
                Optional.of(run).filter(any -> hasCommitted && !hasStrayFiles));
    }

    @Override
    public Data commit(List<Data> reports) throws IOException {
        if (!reports.stream().allMatch(this::isOfThisTable)) {
            throw new Output.Refused(table.name() + " was dropped and made again");
        }
        List<DataFile> files = decode(reports);
        String proof = reports.stream()
                .map(report -> report.text(RUN))
                .distinct()
                .sorted()
                .collect(Collectors.joining(" "));
        boolean changesNothing = reports.isEmpty() || (files.isEmpty() && mode != LoadSettings.Mode.REPLACE);
        if (!changesNothing && !proof.equals(catalog.refresh(table).properties().get(runs.proof()))) {
            if (!allExist(files)) {
                throw new Output.Refused(
                        "something else has deleted data files that the run wrote for " + table.name());
            }
            catalog.commit(
                    table,
                    properties -> proof.equals(properties.get(runs.proof())) ? Map.of() : Map.of(runs.proof(), proof),
                    guarded -> update(guarded, files));
        }
        hasCommitted = true;
        return Data.NONE;
    }

    private PendingUpdate<?> update(Table guarded, List<DataFile> files) {
        return switch (mode) {
            case APPEND -> {
                AppendFiles append = guarded.newAppend();
                files.forEach(append::appendFile);
                yield append;
            }
            case REPLACE -> {
                OverwriteFiles overwrite = guarded.newOverwrite().overwriteByRowFilter(Expressions.alwaysTrue());
                files.forEach(overwrite::addFile);
                yield overwrite;
            }
            case REPLACE_PARTITIONS -> {
                ReplacePartitions replace = guarded.newReplacePartitions();
                files.forEach(replace::addFile);
                yield replace;
            }
        };
    }

    @Override
    public void close() throws IOException {
        try (catalog) {
            requests.close();
        }
    }
}
