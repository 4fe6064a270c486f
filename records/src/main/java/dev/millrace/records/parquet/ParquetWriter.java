package dev.millrace.records.parquet;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.records.typed.StoredColumn;
import dev.millrace.storage.Workers;
import dev.millrace.storage.codec.Codec;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.TypeDefinedOrder;

/** Writes one Parquet file. The columns of a large page are encoded in parallel. */
final class ParquetWriter implements PageWriter {
    static final byte[] MAGIC = Bytes.utf8("PAR1");

    /** Readers parse this, and ignore the statistics of strings if they cannot. */
    private static final String CREATED_BY = "millrace version 1.0.0 (build 1)";

    /** A row group is held in the heap, and each core may be writing one. */
    private static final long MAX_WEIGHT =
            Math.min(128 << 20, Runtime.getRuntime().maxMemory() / 8 / Workers.CORES);

    /** A row group that has this many rows and bytes ends. A larger one would save few bytes, and slow the collector. */
    private static final long ENOUGH_ROWS = 100_000;

    private static final long ENOUGH_BYTES = 24 << 20;

    /** Fewer values than this are encoded sooner than another thread wakes up. */
    private static final int MIN_PARALLEL_VALUES = 8192;

    /** About what the footer's objects for one column chunk take, without its indexes. */
    private static final int CHUNK_METADATA_WEIGHT = 768;

    /** In one of this many row groups every leaf tries a dictionary, in case its values have changed. */
    private static final int RETRY_DICTIONARY = 8;

    private final List<StoredColumn> columns;
    private final WriteSchema schema;
    private final Optional<Codec> codec;
    private final OutputStream out;
    private final List<RowGroup> rowGroups = new ArrayList<>();

    /** The page indexes follow the last row group. Until then, their offsets in the metadata count from these buffers. */
    private final Bytes columnIndexes = new Bytes(0);

    private final Bytes offsetIndexes = new Bytes(0);

    /** The leaves for which a dictionary was of no use in the last row group. */
    private final BitSet withoutDictionary = new BitSet();

    private List<ChunkWriter> chunks = List.of();
    private long rowsInGroup;
    private long position;

    ParquetWriter(List<StoredColumn> columns, WriteSchema schema, Optional<Codec> codec, OutputStream out)
            throws IOException {
        this.columns = columns;
        this.schema = schema;
        this.codec = codec;
        this.out = out;
        out.write(MAGIC);
        position = MAGIC.length;
    }

    @Override
    public Step encode(Page page) {
        int rows = page.size();
        List<Entries> entries = new ArrayList<>(schema.leaves().size());
        Iterator<Leaf> leaves = schema.leaves().iterator();
        try {
            for (int column = 0; column < columns.size(); column++) {
                if (columns.get(column).scalar() != null) {
                    entries.add(Entries.ofColumn(leaves.next(), page.column(column), rows));
                } else {
                    entries.addAll(new Shredder(columns.get(column), leaves).shred(page.column(column), rows));
                }
            }
        } catch (BadValue e) {
            return StoredColumn.refuse(columns, page, e);
        }
        return rows == 0 ? () -> {} : () -> add(entries, rows);
    }

    private void add(List<Entries> entries, int rows) throws IOException {
        if (chunks.isEmpty()) {
            chunks = IntStream.range(0, entries.size())
                    .mapToObj(leaf -> new ChunkWriter(
                            schema.leaves().get(leaf),
                            codec,
                            !withoutDictionary.get(leaf) || rowGroups.size() % RETRY_DICTIONARY == 0))
                    .toList();
        }
        forEachChunk(rows, leaf -> chunks.get(leaf).add(entries.get(leaf), rows));
        rowsInGroup += rows;
        if (rowGroupWeight() >= MAX_WEIGHT || (rowsInGroup >= ENOUGH_ROWS && pending() >= ENOUGH_BYTES)) {
            flush();
        }
    }

    private void forEachChunk(long rows, Workers.Step step) throws IOException {
        if (rows * chunks.size() >= MIN_PARALLEL_VALUES) {
            Workers.forEach(chunks.size(), step);
        } else {
            for (int leaf = 0; leaf < chunks.size(); leaf++) {
                step.run(leaf);
            }
        }
    }

    private long rowGroupWeight() {
        long weight = 0;
        for (ChunkWriter chunk : chunks) {
            weight += chunk.weight();
        }
        return weight;
    }

    @Override
    public long weight() {
        long footer = (long) rowGroups.size() * schema.leaves().size() * CHUNK_METADATA_WEIGHT;
        return rowGroupWeight() + footer + columnIndexes.data().length + offsetIndexes.data().length;
    }

    @Override
    public long pending() {
        long size = 0;
        for (ChunkWriter chunk : chunks) {
            size += chunk.size();
        }
        return size;
    }

    /** Ends the row group. */
    @Override
    public void flush() throws IOException {
        if (rowsInGroup == 0) {
            return;
        }
        forEachChunk(rowsInGroup, leaf -> chunks.get(leaf).endPage());
        RowGroup group = new RowGroup().setNum_rows(rowsInGroup).setFile_offset(position);
        for (ChunkWriter writer : chunks) {
            ChunkWriter.Written written = writer.write(out, position);
            withoutDictionary.set(group.getColumnsSize(), writer.hasTooManyKinds());
            group.addToColumns(withIndexes(written));
            position += written.chunk().getMeta_data().getTotal_compressed_size();
            group.setTotal_byte_size(
                    group.getTotal_byte_size() + written.chunk().getMeta_data().getTotal_uncompressed_size());
        }
        rowGroups.add(group.setTotal_compressed_size(position - group.getFile_offset()));
        chunks = List.of();
        rowsInGroup = 0;
    }

    private ColumnChunk withIndexes(ChunkWriter.Written written) throws IOException {
        ColumnChunk chunk = written.chunk();
        if (written.columnIndex().isPresent()) {
            int start = columnIndexes.size();
            Thrift.write(written.columnIndex().get(), columnIndexes);
            chunk.setColumn_index_offset(start).setColumn_index_length(columnIndexes.size() - start);
        }
        int start = offsetIndexes.size();
        Thrift.write(written.offsetIndex(), offsetIndexes);
        return chunk.setOffset_index_offset(start).setOffset_index_length(offsetIndexes.size() - start);
    }

    @Override
    public void finish() throws IOException {
        flush();
        columnIndexes.writeTo(out);
        offsetIndexes.writeTo(out);
        for (RowGroup group : rowGroups) {
            for (ColumnChunk chunk : group.getColumns()) {
                if (chunk.isSetColumn_index_offset()) {
                    chunk.setColumn_index_offset(position + chunk.getColumn_index_offset());
                }
                chunk.setOffset_index_offset(position + columnIndexes.size() + chunk.getOffset_index_offset());
            }
        }
        long rows = rowGroups.stream().mapToLong(RowGroup::getNum_rows).sum();
        FileMetaData metadata = new FileMetaData(1, schema.elements(), rows, rowGroups)
                .setCreated_by(CREATED_BY)
                .setColumn_orders(
                        Collections.nCopies(schema.leaves().size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
        Bytes footer = new Bytes(0);
        Thrift.write(metadata, footer);
        LittleEndian.write(footer.size(), Integer.BYTES, footer);
        footer.write(MAGIC);
        footer.writeTo(out);
        out.close();
    }
}
