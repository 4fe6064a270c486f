package dev.millrace.storage.codec;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.tukaani.xz.XZInputStream;

/** A compression format. Those with magic bytes can be decoded, and those that Hadoop knows can be encoded. */
public enum Codec {
    GZIP(".gz", "1f8b08", "GzipCodec", "GZIP", ""),
    BZIP2(".bz2", "425a683[1-9](314159|177245)", "BZip2Codec", "", "bzip2"),
    DEFLATE(".deflate", "", "DefaultCodec", "", "deflate"),
    SNAPPY(".snappy", "", "SnappyCodec", "SNAPPY", "snappy"),
    LZ4(".lz4", "", "Lz4Codec", "LZ4_RAW", ""),
    ZSTD(".zst", "28b52ffd|5.2a4d18", "ZStandardCodec", "ZSTD", "zstandard"),
    LZOP(".lzo", "", "LzopCodec", "", ""),
    /** The format of the {@code lz4} command, which differs from Hadoop's {@link #LZ4}. */
    LZ4_FRAME(".lz4", "04224d18", "", "", ""),
    XZ(".xz", "fd377a585a00", "", "", ""),
    ZIP(".zip", "504b0304", "", "", "");

    /** A family of file formats that has its own names for the codecs that it supports. */
    public enum Family {
        HADOOP,
        PARQUET,
        AVRO;

        public List<Codec> codecs() {
            return Stream.of(Codec.values())
                    .filter(codec -> !codec.nameIn(this).isEmpty())
                    .toList();
        }
    }

    /** This many of a file's first bytes are enough for {@link #detect}. */
    public static final int MAGIC_LENGTH = 8;

    static final int BUFFER = 64 << 10;

    /** This is twice the memory that a file of {@code xz -9} needs. */
    private static final int MAX_XZ_KIBIBYTES = 128 << 10;

    private static final List<Codec> DECODABLE = Stream.of(values())
            .filter(codec -> !codec.magic.pattern().isEmpty())
            .toList();

    private final String extension;
    private final Pattern magic;
    private final String hadoopClass;
    private final String parquetName;
    private final String avroName;

    /** An empty text means that the codec has none. The magic is a pattern over the first bytes in hexadecimal. */
    Codec(String extension, String magic, String hadoopClass, String parquetName, String avroName) {
        this.extension = extension;
        this.magic = Pattern.compile(magic);
        this.hadoopClass = hadoopClass.isEmpty() ? "" : "org.apache.hadoop.io.compress." + hadoopClass;
        this.parquetName = parquetName;
        this.avroName = avroName;
    }

    /**
     * Finds one of Hadoop's codecs by its name or its class, with or without the package and {@code Codec}, in any case.
     *
     * @throws IllegalArgumentException if there is none
     */
    public static Codec named(String name) {
        String bare = bare(name);
        return Family.HADOOP.codecs().stream()
                .filter(codec -> bare.equals(codec.toString()) || bare.equals(bare(codec.hadoopClass)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("write one of " + names()));
    }

    /** Lists the names that {@link #named} accepts. */
    public static String names() {
        return Family.HADOOP.codecs().stream().map(Codec::toString).collect(Collectors.joining(", "));
    }

    private static String bare(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("^.*\\.|codec$", "");
    }

    /** Recognizes a file by its first bytes. */
    public static Optional<Codec> detect(byte[] head) {
        String hex = HexFormat.of().formatHex(head, 0, Math.min(head.length, MAGIC_LENGTH));
        return DECODABLE.stream()
                .filter(codec -> codec.magic.matcher(hex).lookingAt())
                .findFirst();
    }

    /** Finds the codec that can decode a file with this name's extension. */
    public static Optional<Codec> ofFileName(String name) {
        for (Codec codec : DECODABLE) {
            if (name.endsWith(codec.extension)) {
                return Optional.of(codec);
            }
        }
        return Optional.empty();
    }

    /** Returns the name that a file had before it was compressed. */
    public static String withoutExtension(String name) {
        return name.substring(
                0,
                name.length()
                        - ofFileName(name).map(Codec::extension).orElse("").length());
    }

    public String extension() {
        return extension;
    }

    /** Returns Hadoop's class name, Parquet's {@code CompressionCodecName} or the name in an Avro header. */
    public String nameIn(Family family) {
        return switch (family) {
            case HADOOP -> hadoopClass;
            case PARQUET -> parquetName;
            case AVRO -> avroName;
        };
    }

    /** Returns the level that the format's own tool uses by default, or 0 if no level can be chosen. */
    public int defaultLevel() {
        return switch (this) {
            case GZIP -> 6;
            case BZIP2 -> Bzip2Stream.MAX_LEVEL;
            case ZSTD -> 3;
            default -> 0;
        };
    }

    /** Decodes all the members of a stream, or the first file of a zip archive. The stream should be buffered. */
    public InputStream decode(InputStream in) throws IOException {
        return switch (this) {
            // The JDK's reader can take a truncated or a slow second member for the end of the file.
            case GZIP ->
                GzipCompressorInputStream.builder()
                        .setInputStream(in)
                        .setDecompressConcatenated(true)
                        .get();
            case BZIP2 -> new BZip2CompressorInputStream(in, true);
            case ZSTD -> new ZstdInputStreamNoFinalizer(in);
            case LZ4_FRAME -> new FramedLZ4CompressorInputStream(in, true);
            case XZ -> new XZInputStream(in, MAX_XZ_KIBIBYTES);
            case ZIP -> {
                ZipInputStream zip = new ZipInputStream(in);
                if (zip.getNextEntry() == null) {
                    throw new IOException("it holds no file");
                }
                yield zip;
            }
            case DEFLATE, SNAPPY, LZ4, LZOP -> throw new UnsupportedOperationException("cannot decode " + this);
        };
    }

    /**
     * Begins a member. Closing the result ends the member, and closes {@code out}. Write at least one byte, because Hadoop
     * takes an empty snappy or lz4 member for the end of the file.
     */
    public OutputStream encode(OutputStream out, int level) throws IOException {
        return switch (this) {
            case GZIP ->
                new GZIPOutputStream(out, BUFFER) {
                    {
                        def.setLevel(level);
                    }
                };
            case BZIP2 -> new BZip2CompressorOutputStream(out, level);
            case DEFLATE -> new DeflaterOutputStream(out);
            case ZSTD -> new ZstdOutputStreamNoFinalizer(out, level);
            case LZOP -> new LzopBlocks(out);
            case SNAPPY, LZ4 -> HadoopCodecs.compress(hadoopClass, out);
            case LZ4_FRAME, XZ, ZIP -> throw new UnsupportedOperationException("cannot encode " + this);
        };
    }

    /** Returns the name that users write. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
