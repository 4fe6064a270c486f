package dev.millrace.iceberg.table;

import dev.millrace.api.load.Compression;
import dev.millrace.api.page.Bytes;
import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.iceberg.catalog.Writing;
import dev.millrace.records.text.ByteSearch;
import dev.millrace.storage.Requests;
import dev.millrace.storage.Workers;
import dev.millrace.tables.PartitionedWriter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.util.JsonUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/** Writes rows into new data files of a table, and describes those for a commit. One thread uses it. */
public final class NewDataFiles {
    private static final byte[] MAGIC = Bytes.utf8("PAR1");

    private final OpenCatalog catalog;
    private final Table table;
    private final TableFormat format;
    private final Supplier<String> names;
    private final Requests requests;
    private final MetricsConfig metrics;
    private final PartitionedWriter<StructLike> partitions;
    private final List<Future<DataFile>> closing = new ArrayList<>();
    private final Set<OutputStream> open = new HashSet<>();

    /** Each name, which comes without an extension, must be new. The files are closed side by side through the requests. */
    public NewDataFiles(
            OpenCatalog catalog, Table table, TableFormat format, Supplier<String> names, Requests requests) {
        this.catalog = catalog;
        this.table = table;
        this.format = format;
        this.names = names;
        this.requests = requests;
        metrics = MetricsConfig.forTable(table);
        partitions = new PartitionedWriter<>(
                format, Compression.NONE, new PartitionedWriter.Limits(targetSize(table), 0), this::create);
    }

    static long targetSize(Table table) {
        return PropertyUtil.propertyAsLong(
                table.properties(),
                TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
                TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
    }

    public PartitionedWriter<StructLike> partitions() {
        return partitions;
    }

    /** Ends all files, waits until they are durable, and returns those that it has not returned before. */
    public List<DataFile> finish() throws IOException {
        partitions.finish();
        List<DataFile> files = new ArrayList<>();
        for (Future<DataFile> file : closing) {
            files.add(Workers.await(file));
        }
        closing.clear();
        return files;
    }

    private OutputStream create(StructLike partition) throws IOException {
        String location = table.locationProvider()
                .newDataLocation(TableFormat.folder(format.spec(), partition) + names.get() + ".parquet");
        return new DataStream(
                catalog.call(
                        "create " + location,
                        () -> table.io().newOutputFile(location).create()),
                location,
                partition);
    }

    /** Keeps the footer as it passes, so that the file need not be read again for its statistics. */
    private final class DataStream extends OutputStream {
        private final PositionOutputStream out;
        private final String location;
        private final StructLike partition;
        private byte[] footer = new byte[0];

        DataStream(PositionOutputStream out, String location, StructLike partition) {
            this.out = out;
            this.location = location;
            this.partition = partition;
            open.add(out);
        }

        @Override
        public void write(int value) throws IOException {
            out.write(value);
        }

        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
            out.write(bytes, from, length);
            if (length > MAGIC.length
                    && ByteSearch.startsWith(bytes, from + length - MAGIC.length, from + length, MAGIC)) {
                footer = Arrays.copyOfRange(bytes, from, from + length);
            }
        }

        @Override
        public void close() throws IOException {
            open.remove(out);
            closing.add(requests.submit(() -> catalog.call("write " + location, this::closeAndDescribe)));
        }

        private DataFile closeAndDescribe() throws IOException {
            long length = out.getPos();
            out.close();
            ParquetMetadata metadata = new ParquetMetadataConverter()
                    .readParquetMetadata(new ByteArrayInputStream(footer), ParquetMetadataConverter.NO_FILTER);
            DataFiles.Builder file = DataFiles.builder(format.spec())
                    .withPath(location)
                    .withFormat(FileFormat.PARQUET)
                    .withFileSizeInBytes(length)
                    .withMetrics(ParquetUtil.footerMetrics(metadata, Stream.empty(), metrics))
                    .withSplitOffsets(ParquetUtil.getSplitOffsets(metadata));
            return (format.spec().fields().isEmpty() ? file : file.withPartition(partition)).build();
        }
    }

    /** Releases the open files, which stay behind as orphans. */
    public void abandon() {
        for (OutputStream out : open) {
            try {
                if (out instanceof Writing stream) {
                    stream.abandon();
                }
            } catch (IOException ignored) {
                // The file is garbage in any case.
            }
        }
        open.clear();
    }

    public static String toJson(DataFile file, Table table) {
        return ContentFileParser.toJson(file, table.specs().get(file.specId()));
    }

    public static DataFile fromJson(String json, Table table) {
        return (DataFile) JsonUtil.parse(json, node -> ContentFileParser.fromJson(node, table.specs()));
    }
}
