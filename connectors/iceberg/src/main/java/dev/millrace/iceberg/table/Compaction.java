package dev.millrace.iceberg.table;

import dev.millrace.iceberg.catalog.OpenCatalog;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.util.StructLikeMap;

/** Rewrites the small files of a table's partitions into larger ones. Other writers, and other agents that do the same, may go on meanwhile. */
public record Compaction(OpenCatalog catalog, Table table, Clock clock) {
    /** Names the output of the latest rewrite, which proves a commit whose answer was lost. */
    private static final String LAST_REWRITE = "millrace.last-rewrite";

    private static final Pattern NAME = Pattern.compile("compacted-(\\d{1,18})-[0-9a-f-]{36}\\.parquet");

    /** A quiet partition is compacted if that merges this many files. */
    private static final int MIN_FILES = 3;

    /** A partition that never goes quiet is compacted at this many. */
    private static final int MANY_FILES = 100;

    /** A file is committed within half of this time or never, so after all of it one that no snapshot has is an orphan. */
    private static final Duration ORPHAN_AGE = Duration.ofDays(1);

    /** Compacts each partition that has had no new file for some time, or has very many. It returns how many files it has merged. */
    public int run(Duration quiet, BooleanSupplier isStopping) throws IOException {
        table.refresh();
        Snapshot snapshot = table.currentSnapshot();
        // From version 3 on, a rewrite must carry each row's lineage along.
        if (snapshot == null || TableUtil.formatVersion(table) != 2) {
            return 0;
        }
        Map<Long, Long> committedAt = new HashMap<>();
        table.snapshots().forEach(each -> committedAt.put(each.sequenceNumber(), each.timestampMillis()));
        int merged = 0;
        for (List<FileScanTask> files : smallFiles(snapshot)) {
            long newest = files.stream()
                    .mapToLong(task -> committedAt.getOrDefault(task.file().dataSequenceNumber(), 0L))
                    .max()
                    .orElse(0);
            boolean isDue = clock.millis() - newest >= quiet.toMillis() || files.size() >= MANY_FILES;
            for (List<FileScanTask> group : isDue ? groups(files) : List.<List<FileScanTask>>of()) {
                if (isStopping.getAsBoolean() || !rewrite(group, snapshot)) {
                    return merged;
                }
                merged += group.size();
            }
        }
        return merged;
    }

    /** Files that have deletes are left to the engine that wrote those. */
    private Collection<List<FileScanTask>> smallFiles(Snapshot snapshot) throws IOException {
        Map<Integer, Map<StructLike, List<FileScanTask>>> bySpec = new HashMap<>();
        try (CloseableIterable<FileScanTask> tasks =
                table.newScan().useSnapshot(snapshot.snapshotId()).planFiles()) {
            for (FileScanTask task : tasks) {
                if (task.deletes().isEmpty()
                        && task.file().format() == FileFormat.PARQUET
                        && task.length() < NewDataFiles.targetSize(table) / 2) {
                    bySpec.computeIfAbsent(
                                    task.spec().specId(),
                                    any -> StructLikeMap.create(task.spec().partitionType()))
                            .computeIfAbsent(task.partition(), any -> new ArrayList<>())
                            .add(task);
                }
            }
        }
        return bySpec.values().stream()
                .flatMap(partitions -> partitions.values().stream())
                .toList();
    }

    /** A file that is larger than all smaller ones together is left out, so each byte is rewritten only a few times. */
    private List<List<FileScanTask>> groups(List<FileScanTask> files) {
        List<FileScanTask> chosen = new ArrayList<>(files);
        chosen.sort(Comparator.comparingLong(FileScanTask::length));
        long total = chosen.stream().mapToLong(FileScanTask::length).sum();
        while (!chosen.isEmpty() && 2 * chosen.get(chosen.size() - 1).length() > total) {
            total -= chosen.remove(chosen.size() - 1).length();
        }
        // Rows that arrived together stay together, which keeps the statistics of times useful.
        chosen.sort(Comparator.comparing(task -> task.file().dataSequenceNumber()));
        List<List<FileScanTask>> groups = new ArrayList<>();
        long room = 0;
        for (FileScanTask task : chosen) {
            if (task.length() > room) {
                groups.add(new ArrayList<>());
                room = NewDataFiles.targetSize(table);
            }
            groups.get(groups.size() - 1).add(task);
            room -= task.length();
        }
        groups.removeIf(group -> group.size() < MIN_FILES);
        return groups;
    }

    /** Returns false if another writer has changed or replaced one of the files meanwhile. */
    private boolean rewrite(List<FileScanTask> group, Snapshot planned) throws IOException {
        long began = clock.millis();
        PartitionSpec spec = group.get(0).spec();
        StructLike partition = group.get(0).partition();
        String location = table.locationProvider()
                .newDataLocation(TableFormat.folder(spec, partition) + "compacted-" + began + "-" + UUID.randomUUID()
                        + ".parquet");
        DataFile merged;
        try {
            merged = merge(group, location);
        } catch (IOException | RuntimeException e) {
            table.io().deleteFile(location);
            throw e;
        }
        String name = Orphans.nameOf(location);
        try {
            catalog.commit(
                    table,
                    properties -> name.equals(properties.get(LAST_REWRITE)) ? Map.of() : Map.of(LAST_REWRITE, name),
                    guarded -> {
                        ValidationException.check(
                                clock.millis() - began < ORPHAN_AGE.toMillis() / 2, "the rewrite has taken too long");
                        RewriteFiles rewrite = guarded.newRewrite()
                                .validateFromSnapshot(planned.snapshotId())
                                .dataSequenceNumber(planned.sequenceNumber());
                        group.forEach(task -> rewrite.deleteFile(task.file()));
                        return rewrite.addFile(merged);
                    });
            return true;
        } catch (OpenCatalog.Conflict e) {
            new Orphans(table).removeUnreferenced(name::equals);
            return false;
        }
    }

    private DataFile merge(List<FileScanTask> group, String location) throws IOException {
        org.apache.iceberg.Schema schema = table.schema();
        // A row group is held in the heap, which the agent's flows need too.
        long rowGroup = Math.min(
                TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT,
                Runtime.getRuntime().maxMemory() / 32);
        DataWriter<Record> writer = new GenericFileWriterFactory.Builder(table)
                .dataFileFormat(FileFormat.PARQUET)
                .dataSchema(schema)
                .writerProperties(Map.of(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, Long.toString(rowGroup)))
                .build()
                .newDataWriter(
                        EncryptedFiles.plainAsEncryptedOutput(table.io().newOutputFile(location)),
                        group.get(0).spec(),
                        group.get(0).partition());
        try (writer) {
            for (FileScanTask task : group) {
                try (CloseableIterable<Record> rows = TaskRows.read(table, task, schema)) {
                    rows.forEach(writer::write);
                }
            }
        }
        if (writer.toDataFile().recordCount()
                != group.stream().mapToLong(task -> task.file().recordCount()).sum()) {
            throw new IOException(
                    "the files of a partition of " + table.name() + " do not have the rows that its manifests count");
        }
        return writer.toDataFile();
    }

    /** Removes what rewrites have left that were interrupted long ago. */
    public void removeOrphans() throws IOException {
        new Orphans(table).removeUnreferenced(name -> {
            Matcher parts = NAME.matcher(name);
            return parts.matches() && clock.millis() - Long.parseLong(parts.group(1)) > ORPHAN_AGE.toMillis();
        });
    }
}
