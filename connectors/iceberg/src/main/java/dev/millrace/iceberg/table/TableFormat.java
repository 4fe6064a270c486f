package dev.millrace.iceberg.table;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.api.page.Schema;
import dev.millrace.records.parquet.ParquetFormat;
import dev.millrace.records.text.ByteDictionary;
import dev.millrace.storage.codec.Codec;
import dev.millrace.tables.Groups;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;

/** How some rows go into the data files of one version of a table. Several threads may use it at once. */
public final class TableFormat implements Formatter.Format {
    /** A file system allows 255 bytes in a name. The manifests have a partition's values, so its folder's name may be cut. */
    private static final int MAX_FOLDER_NAME = 120;

    private final PartitionSpec spec;
    private final List<TableColumn> columns;
    private final ParquetFormat parquet;

    /** A field has no source if it is always null, as one is whose column the rows lack. */
    private final List<Optional<PartitionSource>> sources = new ArrayList<>();

    /** The table's schema must have room for the rows. */
    public TableFormat(
            Schema rows, org.apache.iceberg.Schema schema, PartitionSpec spec, Map<String, String> properties)
            throws IOException {
        this.spec = spec;
        columns = TableColumn.match(rows.fields(), schema.asStruct());
        List<Integer> ids = columns.stream()
                .flatMap(TableColumn::flatten)
                .map(TableColumn::id)
                .toList();
        parquet = ParquetFormat.withFieldIds(
                columns.stream().map(TableColumn::stored).toList(), ids, codec(properties));
        for (PartitionField field : spec.fields()) {
            int column = columns.stream().map(TableColumn::id).toList().indexOf(field.sourceId());
            if (field.transform().isVoid() || !ids.contains(field.sourceId())) {
                sources.add(Optional.empty());
            } else if (column < 0) {
                throw new IOException("the table is partitioned by " + schema.findColumnName(field.sourceId())
                        + ", which is inside another column; Millrace cannot write such a table");
            } else {
                sources.add(Optional.of(new PartitionSource(
                        field,
                        schema.findType(field.sourceId()),
                        column,
                        requireNonNull(parquet.columns().get(column).scalar()))));
            }
        }
    }

    public static TableFormat of(Table table, Schema rows) throws IOException {
        return new TableFormat(rows, table.schema(), table.spec(), table.properties());
    }

    private static Optional<Codec> codec(Map<String, String> properties) {
        String name =
                properties.getOrDefault(TableProperties.PARQUET_COMPRESSION, "").toLowerCase(Locale.ROOT);
        return name.equals("uncompressed")
                ? Optional.empty()
                : Codec.Family.PARQUET.codecs().stream()
                        .filter(codec -> codec.toString().equals(name))
                        .findFirst()
                        .or(() -> Optional.of(Codec.ZSTD));
    }

    public PartitionSpec spec() {
        return spec;
    }

    /** Returns the index of the first timestamp column by which the table is partitioned. */
    public OptionalInt timeColumn() {
        return sources.stream()
                .flatMap(Optional::stream)
                .flatMapToInt(source -> source.timeColumn().stream())
                .findFirst();
    }

    @Override
    public PageWriter open(OutputStream out, Compression compression) throws IOException {
        return parquet.open(out, compression);
    }

    @Override
    public void rejectInvalid(Page page) {
        parquet.rejectInvalid(page);
        for (int column = 0; column < columns.size(); column++) {
            columns.get(column).rejectInvalid(page.column(column), page);
        }
    }

    /** Returns the indexes of the rows in each partition. The page must have no invalid row. */
    public Map<StructLike, int[]> partition(Page page) {
        int[] classes = new int[page.size()];
        PartitionSource[] present = sources.stream().flatMap(Optional::stream).toArray(PartitionSource[]::new);
        ByteDictionary keys = new ByteDictionary();
        Bytes key = new Bytes(0);
        for (int row = 0; present.length > 0 && row < classes.length; row++) {
            key.truncate(0);
            for (PartitionSource source : present) {
                source.appendKey(page, row, key);
            }
            classes[row] = keys.add(key.data(), 0, key.size());
        }
        GenericRecord empty = GenericRecord.create(spec.partitionType());
        return Groups.of(classes, row -> {
            StructLike partition = empty.copy();
            for (int field = 0; field < sources.size(); field++) {
                partition.set(
                        field,
                        sources.get(field)
                                .map(source -> source.valueOf(page, row))
                                .orElse(null));
            }
            return partition;
        });
    }

    /** Returns the folder of a partition with a closing slash, or the empty text if the table has no partitions. */
    public static String folder(PartitionSpec spec, StructLike partition) {
        return spec.isUnpartitioned()
                ? ""
                : Stream.of(spec.partitionToPath(partition).split("/", -1))
                        .map(name ->
                                name.substring(0, Math.min(name.length(), MAX_FOLDER_NAME))
                                                .replaceFirst("%.?$", "") + "/")
                        .collect(Collectors.joining());
    }
}
