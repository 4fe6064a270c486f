package dev.millrace.records.parquet;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.Origin;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.typed.ColumnConversion;
import dev.millrace.records.typed.TypedParser;
import dev.millrace.storage.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;

/** The parquet parser. It decodes the columns of each page in parallel, so that one large file uses every core. */
public final class ParquetParser extends TypedParser {
    public static final ComponentType<Parser> TYPE = new ComponentType<>(
            Parser.class,
            List.of("parquet"),
            "Reads [Parquet](../../types.md#parquet-and-avro).",
            SETTINGS,
            ParquetParser::new);

    private static final int PAGE_ROWS = 8192;
    private static final int PAGE_BYTES = 1 << 20;

    /** The read buffers of all columns take this much together. Fewer and larger reads suit HDFS. */
    private static final int READ_BUFFERS = 4 << 20;

    private static final int MIN_READ_BUFFER = 8 << 10;

    private ParquetParser(Settings options) {
        super(options);
    }

    @Override
    public boolean needsSeek() {
        return true;
    }

    @Override
    public Schema schemaOf(InputStream in, String name) throws IOException {
        try (ParquetFile file = new ParquetFile(in, name)) {
            return blameFile(
                    name,
                    () -> new Schema(SchemaNode.columns(file.readFooter().getSchema()).stream()
                            .map(node -> Assembler.of(node, node.name(), false).field())
                            .toList()));
        }
    }

    @Override
    public void read(InputStream in, String name, PageConsumer consumer) throws IOException {
        read(in, name, Long.MIN_VALUE, Long.MAX_VALUE, consumer);
    }

    /** Returns the offsets at which the row groups of a file begin. */
    public static List<Long> rowGroupOffsets(InputStream in, String name) throws IOException {
        try (ParquetFile file = new ParquetFile(in, name)) {
            return blameFile(
                    name,
                    () -> file.readFooter().getRow_groups().stream()
                            .map(ParquetParser::offsetOf)
                            .sorted()
                            .toList());
        }
    }

    private static long offsetOf(RowGroup group) {
        return group.getColumns().stream()
                .filter(ColumnChunk::isSetMeta_data)
                .mapToLong(column -> column.getMeta_data().getData_page_offset())
                .min()
                .orElse(0);
    }

    /** Reads the row groups whose offsets lie in {@code [from, to)}. */
    public void read(InputStream in, String name, long from, long to, PageConsumer consumer) throws IOException {
        try (ParquetFile file = new ParquetFile(in, name);
                ReadAhead pages = new ReadAhead(consumer)) {
            FileMetaData footer = blameFile(name, file::readFooter);
            List<SchemaNode> nodes = blameFile(name, () -> SchemaNode.columns(footer.getSchema()));
            List<String> names = nodes.stream().map(SchemaNode::name).toList();
            List<Column> columns = new ArrayList<>();
            for (TextColumn wanted : columnsFor(name, names)) {
                SchemaNode node = nodes.get(names.indexOf(wanted.field().name()));
                columns.add(new Column(
                        blameFile(name, () -> Assembler.of(node, node.name(), wantsText(wanted.field()))), wanted));
            }
            long rowsBefore = 0;
            for (RowGroup group : footer.getRow_groups()) {
                if (group.getNum_rows() > 0 && offsetOf(group) >= from && offsetOf(group) < to) {
                    readGroup(
                            file,
                            group,
                            columns.stream().map(Column::forNextGroup).toList(),
                            new Origin.Counted(name, rowsBefore),
                            pages);
                }
                rowsBefore += Math.max(0, group.getNum_rows());
            }
            pages.drain();
        }
    }

    private static void readGroup(
            ParquetFile file, RowGroup group, List<Column> columns, Origin.Counted start, ReadAhead pages)
            throws IOException {
        int bufferSize = Math.max(MIN_READ_BUFFER, READ_BUFFERS / Math.max(1, group.getColumnsSize()));
        AtomicLong bytesPerRow = new AtomicLong(1);
        Workers.forEach(
                columns.size(),
                column -> bytesPerRow.addAndGet(
                        blameFile(start.name(), () -> columns.get(column).open(file, group, bufferSize))));
        int pageRows = (int) Math.max(1, Math.min(PAGE_ROWS, PAGE_BYTES / Math.max(1, bytesPerRow.get())));
        for (long done = 0; done < group.getNum_rows(); done += pageRows) {
            int rows = (int) Math.min(pageRows, group.getNum_rows() - done);
            Origin origin = new Origin.Counted(start.name(), start.before() + done);
            pages.add(() -> {
                Cells[] cells = new Cells[columns.size()];
                Workers.forEach(
                        cells.length,
                        column -> cells[column] = blameFile(
                                origin.name(), () -> columns.get(column).read(rows, origin)));
                return Page.of(List.of(cells), rows, origin);
            });
        }
    }

    /** A column that is wanted, with the readers of its leaves in one row group. */
    private static final class Column {
        private final Assembler assembler;
        private final ColumnConversion conversion;
        private final Map<Integer, ChunkReader> chunks = new HashMap<>();

        Column(Assembler assembler, TextColumn wanted) {
            this.assembler = assembler;
            conversion = new ColumnConversion(assembler.field(), wanted);
        }

        /** Returns this column without readers, since those of the last row group may still be in use. */
        Column forNextGroup() {
            return new Column(assembler, conversion.to());
        }

        /** Opens the readers for a row group, and estimates the bytes of a row in it. */
        long open(ParquetFile file, RowGroup group, int bufferSize) throws IOException {
            long bytesPerRow = 0;
            for (Map.Entry<Integer, Leaf> leaf : assembler.leaves().entrySet()) {
                ColumnChunk stored = group.getColumns().get(leaf.getKey());
                if (stored.isSetFile_path() || stored.isSetCrypto_metadata()) {
                    throw new IOException("a column is encrypted, or lies in another file");
                }
                ChunkReader chunk =
                        new ChunkReader(leaf.getValue(), file, stored.getMeta_data(), group.getNum_rows(), bufferSize);
                chunks.put(leaf.getKey(), chunk);
                bytesPerRow += chunk.bytesPerRow();
            }
            return bytesPerRow;
        }

        Cells read(int rows, Origin origin) throws IOException {
            try {
                return conversion.apply(assembler.read(chunks, rows), rows, origin);
            } catch (ChunkReader.BadRowValue e) {
                throw conversion.failure(origin, e.row, e.why);
            }
        }
    }

    private interface Decoding<T> {
        T run() throws IOException;
    }

    /** Reports any failure of a step as damage in the file, unless reading the file itself has failed. */
    private static <T> T blameFile(String name, Decoding<T> step) throws IOException {
        try {
            return step.run();
        } catch (IOException | RuntimeException e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (cause instanceof ParquetFile.ReadFailure || cause instanceof BadDataException) {
                    throw (IOException) cause;
                }
            }
            throw new BadDataException(name + " cannot be read as Parquet", e);
        }
    }
}
