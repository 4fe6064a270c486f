package dev.millrace.records.parquet;

import dev.millrace.api.page.Bytes;
import dev.millrace.storage.codec.BlockCodec;
import dev.millrace.storage.codec.Codec;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Objects;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** Reads the pages of one column chunk in order, and verifies and decompresses them. Not thread-safe. */
final class PageReader {
    /**
     * A data page that is ready to be decoded. It is valid until the next one is read.
     *
     * @param repetitions null if the leaf has no such levels, like {@code definitions}
     */
    record DataPage(
            int entries,
            @Nullable RleDecoder repetitions,
            @Nullable RleDecoder definitions,
            ValueDecoder values,
            boolean isIndexed) {}

    private final Leaf leaf;
    private final InputStream in;
    private final CompressionCodec codec;
    private final Bytes stored = new Bytes(0);
    private final Bytes body = new Bytes(0);
    private long[] dictionary = {};
    private byte[] dictionaryData = {};

    PageReader(Leaf leaf, ParquetFile file, ColumnMetaData chunk, int bufferSize) {
        this.leaf = leaf;
        codec = chunk.getCodec();
        long start = chunk.getData_page_offset();
        // Some writers give the offset 0 for a dictionary that does not exist.
        if (chunk.getDictionary_page_offset() > 0 && chunk.getDictionary_page_offset() < start) {
            start = chunk.getDictionary_page_offset();
        }
        long length = chunk.getTotal_compressed_size();
        in = new BufferedInputStream(
                file.range(start, start + length), (int) Math.max(1, Math.min(length, bufferSize)));
    }

    /** Returns the words of the dictionary, which is known once a data page has been read. */
    long[] dictionary() {
        return dictionary;
    }

    byte[] dictionaryData() {
        return dictionaryData;
    }

    /** Returns the next data page, which must exist. */
    DataPage next() throws IOException {
        while (true) {
            PageHeader header = Util.readPageHeader(in);
            readStored(header);
            switch (header.getType()) {
                case DATA_PAGE -> {
                    return version1(header);
                }
                case DATA_PAGE_V2 -> {
                    return version2(header);
                }
                case DICTIONARY_PAGE -> readDictionary(header);
                case INDEX_PAGE -> {}
            }
        }
    }

    private void readStored(PageHeader header) throws IOException {
        int length = header.getCompressed_page_size();
        if (in.readNBytes(allocate(stored, length), 0, length) < length) {
            throw new IOException("a column ends inside a page");
        }
        if (header.isSetCrc()) {
            CRC32 checksum = new CRC32();
            checksum.update(stored.data(), 0, length);
            if ((int) checksum.getValue() != header.getCrc()) {
                throw new IOException("a page does not match its checksum");
            }
        }
    }

    private static byte[] allocate(Bytes buffer, int length) throws IOException {
        if (length < 0 || length > ParquetFile.MAX_BLOCK) {
            throw new IOException("a page claims " + length + " bytes; if that is true, give Java more heap with -Xmx");
        }
        buffer.truncate(0);
        buffer.reserve(length + RleDecoder.PADDING);
        buffer.truncate(length);
        return buffer.data();
    }

    /** Decompresses the stored bytes from an index on into {@link #body}. */
    private byte[] decompress(int from, int length, boolean isCompressed) throws IOException {
        byte[] out = allocate(body, length);
        if (!isCompressed || codec == CompressionCodec.UNCOMPRESSED || length == 0) {
            System.arraycopy(stored.data(), Objects.checkFromIndexSize(from, length, stored.size()), out, 0, length);
        } else if (codec == CompressionCodec.LZ4) {
            BlockCodec.decompressHadoopLz4(stored.data(), from, stored.size(), out, length);
        } else {
            BlockCodec.decompress(codec(), stored.data(), from, stored.size(), out, length);
        }
        return out;
    }

    private Codec codec() throws IOException {
        return switch (codec) {
            case SNAPPY -> Codec.SNAPPY;
            case GZIP -> Codec.GZIP;
            case ZSTD -> Codec.ZSTD;
            case LZ4_RAW -> Codec.LZ4;
            default ->
                throw new IOException("it is compressed with " + codec + "; save it with snappy, gzip, zstd or lz4");
        };
    }

    private void readDictionary(PageHeader header) throws IOException {
        decompress(0, header.getUncompressed_page_size(), true);
        dictionaryData = Arrays.copyOf(body.data(), body.size() + RleDecoder.PADDING);
        dictionary = new long
                [Objects.checkIndex(header.getDictionary_page_header().getNum_values(), body.size() + Byte.SIZE)];
        ValueDecoder.plain(leaf, dictionaryData, 0, body.size()).read(dictionary, dictionary.length);
    }

    private DataPage version1(PageHeader header) throws IOException {
        DataPageHeader page = header.getData_page_header();
        byte[] data = decompress(0, header.getUncompressed_page_size(), true);
        int repetitionsEnd = levelsEnd(leaf.maxRepetition(), page.getRepetition_level_encoding(), 0);
        int definitionsEnd = levelsEnd(leaf.maxDefinition(), page.getDefinition_level_encoding(), repetitionsEnd);
        return page(
                page.getNum_values(),
                levels(leaf.maxRepetition(), data, Integer.BYTES, repetitionsEnd),
                levels(leaf.maxDefinition(), data, repetitionsEnd + Integer.BYTES, definitionsEnd),
                page.getEncoding(),
                definitionsEnd);
    }

    private int levelsEnd(int max, Encoding encoding, int from) throws IOException {
        if (max == 0) {
            return from;
        }
        if (encoding != Encoding.RLE) {
            throw new IOException(
                    "its levels are in the obsolete encoding " + encoding + "; save it with a newer writer");
        }
        int length = LittleEndian.getInt(body.data(), from);
        return Objects.checkFromIndexSize(from + Integer.BYTES, length, body.size()) + length;
    }

    /** In this version the levels are not compressed, and have their lengths in the header. */
    private DataPage version2(PageHeader header) throws IOException {
        DataPageHeaderV2 page = header.getData_page_header_v2();
        int repetitionsEnd = page.getRepetition_levels_byte_length();
        int definitionsEnd = repetitionsEnd + page.getDefinition_levels_byte_length();
        Objects.checkFromToIndex(repetitionsEnd, definitionsEnd, stored.size());
        decompress(definitionsEnd, header.getUncompressed_page_size() - definitionsEnd, page.isIs_compressed());
        return page(
                page.getNum_values(),
                levels(leaf.maxRepetition(), stored.data(), 0, repetitionsEnd),
                levels(leaf.maxDefinition(), stored.data(), repetitionsEnd, definitionsEnd),
                page.getEncoding(),
                0);
    }

    private static @Nullable RleDecoder levels(int max, byte[] data, int from, int to) {
        return max == 0 ? null : new RleDecoder(data, from, to, RleEncoder.bitWidth(max));
    }

    private DataPage page(
            int entries,
            @Nullable RleDecoder repetitions,
            @Nullable RleDecoder definitions,
            Encoding encoding,
            int from)
            throws IOException {
        byte[] data = body.data();
        int to = body.size();
        boolean isIndexed = from < to && (encoding == Encoding.PLAIN_DICTIONARY || encoding == Encoding.RLE_DICTIONARY);
        ValueDecoder values;
        if (isIndexed) {
            values = ValueDecoder.indexed(new RleDecoder(data, from + 1, to, data[from]), dictionary, dictionaryData);
        } else if (encoding == Encoding.PLAIN || from == to) {
            values = ValueDecoder.plain(leaf, data, from, to);
        } else {
            values = new LibraryDecoder(leaf, encoding.name(), entries, data, from, to);
        }
        return new DataPage(
                Objects.checkIndex(entries, Integer.MAX_VALUE), repetitions, definitions, values, isIndexed);
    }
}
