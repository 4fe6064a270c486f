package dev.millrace.records;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Compression;
import dev.millrace.records.files.Archive;
import dev.millrace.records.files.Decoders;
import dev.millrace.storage.codec.Codec;
import dev.millrace.storage.codec.ParallelCompression;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;

/** The options {@code decoders} and {@code encoders}, and the built-in types of their entries. */
public final class Compressions {
    public static final Setting<String> DECODERS =
            Setting.list("decoders", "The [decoders](compression.md), outermost first.");
    public static final Setting<String> ENCODERS =
            Setting.list("encoders", "The [encoders](compression.md), innermost first.");

    public static final ComponentType<Compression> GZIP = type(Codec.GZIP, 0, 9);
    public static final ComponentType<Compression> BZIP2 = type(Codec.BZIP2, 1, 9);
    public static final ComponentType<Compression> ZSTD = type(Codec.ZSTD, 1, 22);

    private Compressions() {}

    private static ComponentType<Compression> type(Codec codec, int lowest, int highest) {
        Setting<Integer> level = Setting.of(
                        "level",
                        ValueType.integer(lowest, highest),
                        "How hard the encoder works, from " + lowest + " to " + highest + ".")
                .byDefault(codec.defaultLevel());
        return new ComponentType<>(
                Compression.class,
                List.of(codec.toString()),
                "Reads or writes " + codec + ".",
                List.of(level),
                options -> new ParallelCompression(codec, options.get(level)));
    }

    /** Finds the built-in decoder of a file that begins with these bytes. */
    public static Optional<Codec> detect(byte[] head) {
        return Codec.detect(head).filter(List.of(Codec.GZIP, Codec.BZIP2, Codec.ZSTD)::contains);
    }

    public static Decoders decoders(Settings input) {
        return new Decoders(input.items(DECODERS).stream()
                .map(item -> item.create(Compression.class))
                .toList());
    }

    public static Compression encoders(Settings output) {
        return output.items(ENCODERS).stream()
                .map(Compressions::encoder)
                .reduce(Compressions::nest)
                .orElse(Compression.NONE);
    }

    private static Compression encoder(Settings item) {
        Compression encoder = item.create(Compression.class);
        if (encoder instanceof Archive) {
            throw item.invalid(Settings.TYPE, "an archive can only be read; write gzip, bzip2 or zstd");
        }
        return encoder;
    }

    /** Returns the format of files that were encoded twice. Only the inner encoder works in parallel. */
    public static Compression nest(Compression inner, Compression outer) {
        return outer.equals(Compression.NONE) ? inner : new Nested(inner, outer);
    }

    private record Nested(Compression inner, Compression outer) implements Compression {
        @Override
        public InputStream decode(InputStream in) throws IOException {
            return inner.decode(outer.decode(in));
        }

        @Override
        public OutputStream encode(OutputStream out) throws IOException {
            return inner.encode(outer.encode(out));
        }

        @Override
        public PieceWriter open(OutputStream out) throws IOException {
            return inner.open(outer.encode(out));
        }
    }
}
