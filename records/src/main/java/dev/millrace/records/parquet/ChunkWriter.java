package dev.millrace.records.parquet;

import dev.millrace.api.page.Bytes;
import dev.millrace.storage.Workers;
import dev.millrace.storage.codec.BlockCodec;
import dev.millrace.storage.codec.Codec;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.zip.CRC32;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** Gathers one leaf's pages for a row group, encoded and compressed, with their statistics. Not thread-safe. */
final class ChunkWriter {
    /** These limits on a page are parquet-java's. A page ends only between two calls of {@link #add}, so it may exceed them. */
    private static final int PAGE_ROWS = 20_000;

    private static final int PAGE_BYTES = 1 << 20;

    /** About what the objects of a writer take while it is empty. */
    private static final int EMPTY_WEIGHT = 512;

    /** A smaller page is compressed sooner than another thread wakes up. */
    private static final int MIN_BACKGROUND_BYTES = 32 << 10;

    /** What the footer needs of a chunk that has been written. It has no column index if a page's bounds are unknown. */
    record Written(ColumnChunk chunk, Optional<ColumnIndex> columnIndex, OffsetIndex offsetIndex) {}

    @SuppressWarnings("ArrayRecordComponent") // Pages are never compared.
    private record StoredPage(byte[] header, byte[] body, int uncompressedBody) {
        int size() {
            return header.length + body.length;
        }
    }

    private record DataPage(
            Future<StoredPage> stored,
            long firstRow,
            int nulls,
            boolean hasValues,
            @Nullable Bounds bounds) {}

    private final Leaf leaf;
    private final Optional<Codec> codec;
    private final ValueEncoder values;
    private final Levels definitions;
    private final Levels repetitions;
    private final List<DataPage> pages = new ArrayList<>();
    private final Set<Encoding> encodings = EnumSet.of(Encoding.RLE);
    private long rows;
    private long entries;
    private long storedBytes;
    private long uncompressedBytes;

    /** The size before compression of the last page, which is not among the stored bytes until the next one ends. */
    private int unsettledBytes;

    private int pageRows;
    private int pageEntries;
    private int pageValues;

    ChunkWriter(Leaf leaf, Optional<Codec> codec, boolean triesDictionary) {
        this.leaf = leaf;
        this.codec = codec;
        values = leaf.holdsBytes() ? new BytesEncoder(leaf) : new NumberEncoder(leaf);
        definitions = new Levels(leaf.maxDefinition());
        repetitions = new Levels(leaf.maxRepetition());
        if (!triesDictionary) {
            values.abandonDictionary();
        }
    }

    /** Whether there were many values, and a dictionary was of no use for them. */
    boolean hasTooManyKinds() {
        return rows >= PAGE_ROWS && values.isAllPlain();
    }

    /** Adds the entries of that many rows. */
    void add(Entries more, int moreRows) throws IOException {
        definitions.add(more.definitions(), more.size());
        if (leaf.maxRepetition() > 0) {
            repetitions.add(more.repetitions(), more.size());
        }
        values.add(more);
        pageRows += moreRows;
        pageEntries += more.size();
        pageValues += more.values();
        if (pageRows >= PAGE_ROWS || values.pageBytes() + pageEntries >= PAGE_BYTES) {
            endPage();
        }
    }

    /** Returns about how many bytes of heap it takes. */
    long weight() {
        return EMPTY_WEIGHT
                + storedBytes
                + unsettledBytes
                + values.weight()
                + definitions.weight()
                + repetitions.weight();
    }

    /** Returns about how many bytes it will write, as if compression halved what has not had it yet. */
    long size() {
        return storedBytes + (unsettledBytes + values.pageBytes() + values.dictionaryBytes()) / 2;
    }

    /** Ends the open page, unless it is empty, and has it compressed in the background. */
    void endPage() throws IOException {
        if (pageRows == 0) {
            return;
        }
        settle();
        Bytes body = new Bytes((int) (values.pageBytes() + pageEntries / 2 + Long.SIZE));
        if (leaf.maxRepetition() > 0) {
            repetitions.endPage(body);
        }
        definitions.endPage(body);
        Encoding encoding = values.endPage(body);
        encodings.add(encoding);
        PageHeader header = new PageHeader()
                .setType(PageType.DATA_PAGE)
                .setData_page_header(new DataPageHeader(pageEntries, encoding, Encoding.RLE, Encoding.RLE));
        Future<StoredPage> stored = body.size() < MIN_BACKGROUND_BYTES
                ? CompletableFuture.completedFuture(store(header, body))
                : Workers.submit(() -> store(header, body));
        unsettledBytes = body.size();
        pages.add(new DataPage(stored, rows, pageEntries - pageValues, pageValues > 0, values.takeBounds()));
        rows += pageRows;
        entries += pageEntries;
        pageRows = 0;
        pageEntries = 0;
        pageValues = 0;
    }

    private StoredPage store(PageHeader header, Bytes body) throws IOException {
        byte[] stored = codec.isPresent() ? BlockCodec.compress(codec.get(), body.data(), body.size()) : body.toArray();
        CRC32 checksum = new CRC32();
        checksum.update(stored);
        header.setUncompressed_page_size(body.size())
                .setCompressed_page_size(stored.length)
                .setCrc((int) checksum.getValue());
        Bytes encoded = new Bytes(0);
        Thrift.write(header, encoded);
        return new StoredPage(encoded.toArray(), stored, body.size());
    }

    /** Waits for the last page, and counts it. The counts thus never depend on how quick the workers are. */
    private void settle() throws IOException {
        if (unsettledBytes > 0) {
            count(Workers.finish(pages.get(pages.size() - 1).stored()));
            unsettledBytes = 0;
        }
    }

    private StoredPage count(StoredPage page) {
        storedBytes += page.size();
        uncompressedBytes += page.header().length + page.uncompressedBody();
        return page;
    }

    /** Writes the chunk, whose last page must have been ended, at that offset of its file. */
    Written write(OutputStream out, long offset) throws IOException {
        ColumnMetaData metadata = new ColumnMetaData();
        long at = offset;
        settle();
        Bytes dictionary = new Bytes(0);
        int size = values.writeDictionary(dictionary);
        if (size > 0) {
            PageHeader header = new PageHeader()
                    .setType(PageType.DICTIONARY_PAGE)
                    .setDictionary_page_header(new DictionaryPageHeader(size, Encoding.PLAIN_DICTIONARY));
            metadata.setDictionary_page_offset(at);
            at += write(count(store(header, dictionary)), out);
        }
        metadata.setData_page_offset(at);
        List<PageLocation> locations = new ArrayList<>();
        for (DataPage page : pages) {
            StoredPage stored = Workers.await(page.stored());
            locations.add(new PageLocation(at, stored.size(), page.firstRow()));
            at += write(stored, out);
        }
        boolean isBounded = pages.stream().allMatch(page -> page.bounds() != null || !page.hasValues());
        metadata.setType(leaf.element().getType())
                .setEncodings(List.copyOf(encodings))
                .setPath_in_schema(leaf.path())
                .setCodec(codec.map(used -> CompressionCodec.valueOf(used.nameIn(Codec.Family.PARQUET)))
                        .orElse(CompressionCodec.UNCOMPRESSED))
                .setNum_values(entries)
                .setTotal_uncompressed_size(uncompressedBytes)
                .setTotal_compressed_size(storedBytes)
                .setStatistics(statistics(isBounded));
        return new Written(
                new ColumnChunk(0).setMeta_data(metadata),
                isBounded ? Optional.of(columnIndex()) : Optional.empty(),
                new OffsetIndex(locations));
    }

    private static int write(StoredPage page, OutputStream out) throws IOException {
        out.write(page.header());
        out.write(page.body());
        return page.size();
    }

    private Statistics statistics(boolean isBounded) {
        Statistics statistics = new Statistics()
                .setNull_count(pages.stream().mapToLong(DataPage::nulls).sum());
        Bounds all = null;
        for (DataPage page : pages) {
            all = page.bounds() == null ? all : page.bounds().plus(all, values::compare);
        }
        if (all != null && isBounded) {
            statistics.setMin_value(all.min()).setIs_min_value_exact(!BytesEncoder.mayBeCut(all.min()));
            statistics.setMax_value(all.max()).setIs_max_value_exact(!BytesEncoder.mayBeCut(all.max()));
            if (!leaf.holdsBytes()) {
                // Older readers know only these two fields, whose order is right for numbers alone.
                statistics.setMin(all.min()).setMax(all.max());
            }
        }
        return statistics;
    }

    private ColumnIndex columnIndex() {
        ColumnIndex index = new ColumnIndex().setBoundary_order(BoundaryOrder.UNORDERED);
        for (DataPage page : pages) {
            Bounds bounds = Objects.requireNonNullElseGet(page.bounds(), () -> new Bounds(new byte[0], new byte[0]));
            index.addToNull_pages(!page.hasValues());
            index.addToMin_values(ByteBuffer.wrap(bounds.min()));
            index.addToMax_values(ByteBuffer.wrap(bounds.max()));
            index.addToNull_counts(page.nulls());
        }
        return index;
    }
}
