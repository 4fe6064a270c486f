package dev.millrace.sources.taildir;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.zip.ZipInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.XZInputStream;

/** The formats that rotated logs are compressed in. */
enum ArchiveFormat {
    GZIP(".gz", "1f8b08"),
    ZSTD(".zst", "28b52ffd|5.2a4d18"),
    BZIP2(".bz2", "425a683[1-9](314159|177245)"),
    XZ(".xz", "fd377a585a00"),
    LZ4(".lz4", "04224d18"),
    ZIP(".zip", "504b0304");

    private static final int MAGIC_LENGTH = 8;

    /** Twice what {@code xz -9} needs. */
    private static final int MAX_XZ_KIBIBYTES = 128 << 10;

    private final String suffix;
    private final Pattern magic;

    ArchiveFormat(String suffix, String magic) {
        this.suffix = suffix;
        this.magic = Pattern.compile(magic);
    }

    /**
     * Returns null for plain text. The first bytes decide. The name counts only if they are too few or are not text,
     * as in an archive that has just been begun or is damaged.
     */
    static @Nullable ArchiveFormat of(Path file, byte[] head) {
        String hex = HexFormat.of().formatHex(head, 0, Math.min(head.length, MAGIC_LENGTH));
        for (ArchiveFormat format : values()) {
            if (format.magic.matcher(hex).lookingAt()) {
                return format;
            }
        }
        ArchiveFormat named = named(file.toString());
        boolean isText = named == null
                || (head.length >= MAGIC_LENGTH
                        && IntStream.range(0, head.length).allMatch(i -> head[i] != 0));
        return isText ? null : named;
    }

    static @Nullable ArchiveFormat named(String name) {
        for (ArchiveFormat format : values()) {
            if (name.endsWith(format.suffix)) {
                return format;
            }
        }
        return null;
    }

    /** The name that a file had before it was compressed. */
    static String withoutSuffix(String name) {
        ArchiveFormat format = named(name);
        return format == null ? name : name.substring(0, name.length() - format.suffix.length());
    }

    InputStream decode(InputStream in) throws IOException {
        return switch (this) {
            case GZIP ->
                GzipCompressorInputStream.builder()
                        .setInputStream(in)
                        .setDecompressConcatenated(true)
                        .get();
            case ZSTD -> new ZstdInputStreamNoFinalizer(in);
            case BZIP2 -> new BZip2CompressorInputStream(in, true);
            case XZ -> new XZInputStream(in, MAX_XZ_KIBIBYTES);
            case LZ4 -> new FramedLZ4CompressorInputStream(in, true);
            case ZIP -> {
                ZipInputStream zip = new ZipInputStream(in);
                if (zip.getNextEntry() == null) {
                    throw new IOException("it holds no file");
                }
                yield zip;
            }
        };
    }
}
