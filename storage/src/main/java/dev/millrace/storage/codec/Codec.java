package dev.millrace.storage.codec;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;

/**
 * Compression in the formats that Hadoop reads. A file is a series of members, each whole in itself, so it can be cut
 * after any of them. Some readers take only one bzip2 member, so those serve only as the parts of a SequenceFile.
 */
public enum Codec {
    GZIP(".gz", "GzipCodec"),
    BZIP2(".bz2", "BZip2Codec"),
    DEFLATE(".deflate", "DefaultCodec"),
    SNAPPY(".snappy", "SnappyCodec"),
    LZ4(".lz4", "Lz4Codec"),
    ZSTD(".zst", "ZStandardCodec"),
    LZOP(".lzo", "LzopCodec");

    private static final int BUFFER = 16 << 10;

    private final String extension;
    private final String hadoopClass;

    Codec(String extension, String hadoopClass) {
        this.extension = extension;
        this.hadoopClass = "org.apache.hadoop.io.compress." + hadoopClass;
    }

    /**
     * Finds a codec by its name or by Hadoop's class name, with or without package and {@code Codec}, in any case.
     *
     * @throws IllegalArgumentException if there is none
     */
    public static Codec named(String name) {
        String bare = bare(name);
        return Stream.of(values())
                .filter(codec -> bare.equals(bare(codec.name())) || bare.equals(bare(codec.hadoopClass)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("write one of " + names()));
    }

    public static String names() {
        return Stream.of(values()).map(codec -> bare(codec.name())).collect(Collectors.joining(", "));
    }

    private static String bare(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("^.*\\.|codec$", "");
    }

    public String extension() {
        return extension;
    }

    /** What a file has before its first member. */
    public byte[] header() {
        return this == LZOP ? LzopBlocks.header() : new byte[0];
    }

    /** What a file has after its last member. */
    public byte[] trailer() {
        return new byte[this == LZOP ? LzopBlocks.END_MARK_BYTES : 0];
    }

    public String hadoopClass() {
        return hadoopClass;
    }

    /**
     * Begins a member. Closing it leaves {@code out} open. Write at least one byte: to Hadoop, an empty snappy or lz4
     * member is the end of the file.
     */
    public OutputStream member(OutputStream out) throws IOException {
        OutputStream kept = new KeptOpen(out);
        return switch (this) {
            case GZIP -> new GZIPOutputStream(kept, BUFFER);
            case DEFLATE -> new DeflaterOutputStream(kept);
            case ZSTD -> new ZstdOutputStreamNoFinalizer(kept);
            case LZOP -> new LzopBlocks(kept);
            case BZIP2, SNAPPY, LZ4 -> HadoopCodecs.compress(hadoopClass, kept);
        };
    }

    /** The same stream, which ignores being closed. */
    public static OutputStream keptOpen(OutputStream out) {
        return new KeptOpen(out);
    }

    private static final class KeptOpen extends FilterOutputStream {
        KeptOpen(OutputStream out) {
            super(out);
        }

        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
            out.write(bytes, from, length);
        }

        @Override
        public void close() {}
    }
}
