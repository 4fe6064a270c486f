package dev.millrace.iceberg.sink;

import dev.millrace.api.Batch;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Page;
import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.iceberg.table.IcebergTypes;
import dev.millrace.iceberg.table.NewDataFiles;
import dev.millrace.iceberg.table.TableDefinition;
import dev.millrace.iceberg.table.TableFormat;
import dev.millrace.records.ColumnFinder;
import dev.millrace.storage.Requests;
import dev.millrace.tables.EventParser;
import dev.millrace.tables.EventRows;
import dev.millrace.tables.PartitionedWriter;
import dev.millrace.tables.RecordsFile;
import dev.millrace.tables.Selection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The rows that a sink has for one table, from their events to the files of the next commit. Only {@link #parse} is for other threads. */
final class TableAppender {
    private static final Logger LOG = LoggerFactory.getLogger(TableAppender.class);

    /** A member with another name gets no column, since a dot would make it a path, and engines stumble over the rest. */
    private static final Pattern COLUMN_NAME = Pattern.compile("[\\p{L}\\p{N}_@$ -]{1,128}");

    /** How events become rows while the columns stay the same. */
    private record Version(RecordsFile records, EventParser parser, TableFormat format, int schemaId) {}

    /** The rows of some events by partition, and columns for the members that none took. */
    record Slice(
            TableAppender appender,
            TableFormat format,
            EventRows rows,
            Map<StructLike, int[]> partitions,
            Collection<Field> unused) {}

    final Table table;
    private final IcebergSink sink;
    private final OpenCatalog catalog;
    private final Supplier<String> fileNames;
    private final Requests requests;
    private final Map<StructLike, List<Selection>> routed = new LinkedHashMap<>();
    private final List<DataFile> finished = new ArrayList<>();
    private volatile Version version;
    private NewDataFiles files;
    private boolean warnedOfLimit;

    /** The table must have the columns of the sink's records. */
    TableAppender(IcebergSink sink, OpenCatalog catalog, Table table, Supplier<String> fileNames, Requests requests)
            throws IOException {
        this.sink = sink;
        this.catalog = catalog;
        this.table = table;
        this.fileNames = fileNames;
        this.requests = requests;
        version = versionOf(sink.records());
        files = new NewDataFiles(catalog, table, version.format(), fileNames, requests);
        sink.definition()
                .difference(table, sink.records().schema())
                .ifPresent(text -> LOG.warn("{} is not applied: {}", SinkSettings.PARTITION_BY.key(), text));
    }

    private Version versionOf(RecordsFile records) throws IOException {
        TableFormat format = TableFormat.of(table, records.schema());
        return new Version(
                records, records.eventParser(format), format, table.schema().schemaId());
    }

    Slice parse(Batch events) throws IOException {
        Version present = version;
        EventRows rows = present.parser().parse(events);
        Map<String, Field> unused = new LinkedHashMap<>();
        if (sink.maxColumns() > 0
                && rows.unusedMembers() > 0
                && present.records().parser() instanceof ColumnFinder finder) {
            for (int event : rows.events()) {
                finder.unusedIn(events.data(), events.start(event), events.start(event) + events.length(event))
                        .forEach(field -> unused.merge(field.name(), field, TableAppender::wider));
            }
        }
        return new Slice(this, present.format(), rows, present.format().partition(rows.page()), unused.values());
    }

    /** Returns a column that holds the values of two. */
    private static Field wider(Field one, Field other) {
        if (one.type() == other.type()) {
            return one;
        }
        boolean areNumbers = Set.of(ColumnType.LONG, ColumnType.DOUBLE).containsAll(List.of(one.type(), other.type()));
        return new Field(one.name(), areNumbers ? ColumnType.DOUBLE : ColumnType.STRING);
    }

    /** Takes a slice's rows for the next {@link #encode}, and returns the slice. It is parsed again if the columns have changed. */
    Slice route(Slice parsed) throws IOException {
        Slice slice = parsed.format().equals(version.format())
                ? parsed
                : parse(parsed.rows().batch());
        List<Field> added = newColumns(slice.unused());
        if (!added.isEmpty()) {
            change(version.records().withColumns(added));
            slice = parse(slice.rows().batch());
        }
        Page page = slice.rows().page();
        slice.partitions()
                .forEach((partition, rows) -> routed.computeIfAbsent(partition, any -> new ArrayList<>())
                        .add(new Selection(page, rows)));
        return slice;
    }

    /** A column that the table has already, from an earlier run or another agent, keeps its type. */
    private List<Field> newColumns(Collection<Field> unused) throws IOException {
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        taken.addAll(version.records().schema().names());
        taken.addAll(version.records()
                .headers()
                .after(version.records().parser().schema())
                .names());
        List<Field> wanted = unused.stream()
                .filter(field -> COLUMN_NAME.matcher(field.name()).matches()
                        && !MetadataColumns.isMetadataColumn(field.name())
                        && taken.add(field.name()))
                .toList();
        if (wanted.isEmpty()) {
            return wanted;
        }
        if (!warnedOfLimit) {
            catalog.refresh(table);
        }
        List<Field> added = new ArrayList<>();
        int room = sink.maxColumns()
                - Math.max(
                        table.schema().columns().size(),
                        version.records().parser().schema().size());
        for (Field field : wanted) {
            Types.NestedField existing = table.schema().asStruct().caseInsensitiveField(field.name());
            if (existing != null) {
                added.add(IcebergTypes.fieldOf(existing).named(field.name()));
            } else if (table.spec().partitionType().field(field.name()) == null && room-- > 0) {
                added.add(field);
            } else if (room < 0 && !warnedOfLimit) {
                warnedOfLimit = true;
                LOG.warn(
                        "{} has as many columns as {} allows; further members are only counted",
                        table.name(),
                        SinkSettings.MAX_COLUMNS.key());
            }
        }
        return added;
    }

    /** The files so far keep the earlier columns, which Iceberg allows. */
    private void change(RecordsFile records) throws IOException {
        encode();
        finished.addAll(files.finish());
        TableDefinition.evolve(catalog, table, records.schema());
        version = versionOf(records);
        files = new NewDataFiles(catalog, table, version.format(), fileNames, requests);
    }

    void encode() throws IOException {
        if (!routed.isEmpty()) {
            files.partitions().write(routed);
            routed.clear();
        }
    }

    PartitionedWriter<StructLike> partitions() {
        return files.partitions();
    }

    /** Ends all files, and returns those for the next commit. */
    List<DataFile> finish() throws IOException {
        List<DataFile> all =
                Stream.concat(finished.stream(), files.finish().stream()).toList();
        finished.clear();
        return all;
    }

    /** Follows a change that another engine has made to the table's columns or partitions. No file may be open. */
    void follow() throws IOException {
        catalog.refresh(table);
        if (table.schema().schemaId() != version.schemaId()
                || table.spec().specId() != version.format().spec().specId()) {
            change(version.records());
        }
    }

    void abandon() {
        files.abandon();
    }
}
