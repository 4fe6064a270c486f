package dev.millrace.records;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.PageWriter;
import dev.millrace.storage.codec.Codec;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;

/** A decoder or an encoder. Pages are compressed in parallel: as members in gzip and zstd, and as blocks in bzip2. */
public record Compression(Kind kind, int level) {
    public static final Setting<String> DECODERS =
            Setting.list("decoders", "The [decoders](compression.md), outermost first.");
    public static final Setting<String> ENCODERS =
            Setting.list("encoders", "The [encoders](compression.md), innermost first.");

    private static final int BUFFER = 64 << 10;

    /** The formats, with the bytes that they begin with. */
    public enum Kind {
        GZIP("1f8b08", 0, 6, 9),
        BZIP2("425a683[1-9](314159|177245)", 1, 9, 9),
        ZSTD("28b52ffd|5.2a4d18", 1, 3, 22);

        private final Pattern magic;
        private final int lowest;
        private final int usual;
        private final int highest;

        Kind(String magic, int lowest, int usual, int highest) {
            this.magic = Pattern.compile(magic);
            this.lowest = lowest;
            this.usual = usual;
            this.highest = highest;
        }

        public static Optional<Kind> of(byte[] head) {
            String hex = HexFormat.of().formatHex(head, 0, Math.min(head.length, Long.BYTES));
            return Stream.of(values())
                    .filter(kind -> kind.magic.matcher(hex).lookingAt())
                    .findFirst();
        }

        public ComponentType<Compression> component() {
            Setting<Integer> level = Setting.of(
                            "level",
                            ValueType.integer(lowest, highest),
                            "How hard the encoder works, from " + lowest + " to " + highest + ".")
                    .byDefault(usual);
            return new ComponentType<>(
                    Compression.class,
                    List.of(toString()),
                    "Reads or writes " + this + ".",
                    List.of(level),
                    options -> new Compression(this, options.get(level)));
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Writes one compressed file in the two steps of a {@link PageWriter}. */
    public interface PieceWriter {
        /** Any thread may compress a piece. One thread takes the returned steps, in the order of the pieces. */
        PageWriter.Step compress(Bytes piece) throws IOException;

        /** Follows the last step. */
        default void finish() throws IOException {}
    }

    /** A list of decoders or encoders. */
    public record Chain(List<Compression> steps) {
        public static final Chain NONE = new Chain(List.of());

        public static Chain of(Settings options, Setting<String> list) {
            return new Chain(options.items(list).stream()
                    .map(item -> item.create(Compression.class))
                    .toList());
        }

        public InputStream decode(InputStream raw) throws IOException {
            InputStream in = raw;
            for (Compression step : steps) {
                in = step.decode(new BufferedInputStream(in, BUFFER));
            }
            return in;
        }

        /** Closing the stream ends the member, and leaves {@code raw} open. */
        public OutputStream encodeInto(OutputStream raw) throws IOException {
            OutputStream out = Codec.keptOpen(raw);
            for (int i = steps.size() - 1; i >= 0; i--) {
                out = steps.get(i).encode(out);
            }
            return out;
        }

        /** Begins a file whose pieces are compressed in parallel. The stream is left open. */
        public PieceWriter open(OutputStream raw) throws IOException {
            int bzip2 = steps.stream().map(Compression::kind).toList().indexOf(Kind.BZIP2);
            if (bzip2 < 0) {
                return piece -> {
                    Bytes member = pack(piece);
                    return () -> member.writeTo(raw);
                };
            }
            Chain inner = new Chain(steps.subList(0, bzip2));
            int level = steps.get(bzip2).level();
            OutputStream outer = new Chain(steps.subList(bzip2 + 1, steps.size())).encodeInto(raw);
            Bzip2Stream stream = new Bzip2Stream(outer, level);
            return new PieceWriter() {
                @Override
                public PageWriter.Step compress(Bytes piece) throws IOException {
                    List<byte[]> blocks = Bzip2Stream.compress(inner.pack(piece), level);
                    return () -> stream.write(blocks);
                }

                @Override
                public void finish() throws IOException {
                    outer.write(stream.trailer());
                    outer.close();
                }
            };
        }

        /** One whole member. */
        private Bytes pack(Bytes plain) throws IOException {
            if (steps.isEmpty() || plain.size() == 0) {
                return plain;
            }
            Bytes packed = new Bytes(plain.size() / 4);
            try (OutputStream out = encodeInto(packed)) {
                plain.writeTo(out);
            }
            return packed;
        }
    }

    private InputStream decode(InputStream in) throws IOException {
        in.mark(1);
        if (in.read() < 0) {
            return in;
        }
        in.reset();
        return switch (kind) {
            // The JDK's reader can take a cut or a slow second member for the end of the file.
            case GZIP ->
                GzipCompressorInputStream.builder()
                        .setInputStream(in)
                        .setDecompressConcatenated(true)
                        .get();
            case BZIP2 -> new BZip2CompressorInputStream(in, true);
            case ZSTD -> new ZstdInputStreamNoFinalizer(in);
        };
    }

    private OutputStream encode(OutputStream out) throws IOException {
        return switch (kind) {
            case GZIP ->
                new GZIPOutputStream(out, BUFFER) {
                    {
                        def.setLevel(level);
                    }
                };
            case BZIP2 -> new BZip2CompressorOutputStream(out, level);
            case ZSTD -> new ZstdOutputStreamNoFinalizer(out, level);
        };
    }
}
