package dev.millrace.sinks.serializer;

import dev.millrace.api.Batch;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.sink.Serializer;
import dev.millrace.storage.codec.Codec;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.jspecify.annotations.Nullable;

/** Writes datums that are already encoded into Avro container files. A block ends at each flush. */
record AvroContainers(String codec, int blockSize) {
    private static final List<String> CODECS = Stream.concat(
                    Stream.of("null"),
                    Codec.Family.AVRO.codecs().stream().map(codec -> codec.nameIn(Codec.Family.AVRO)))
            .toList();

    static final Setting<String> CODEC = Setting.of(
                    "compressionCodec",
                    new ValueType<>(String.join(", ", CODECS), AvroContainers::checkCodec),
                    "The compression of the blocks.")
            .byDefault("null");
    static final Setting<Integer> BLOCK_SIZE = Setting.of(
                    "syncIntervalBytes",
                    ValueType.integer(32, 1 << 30).named("bytes"),
                    "The size of a block before compression.")
            .byDefault(2_048_000);

    /** Avro sizes a file's buffer by the interval at its creation, and thousands of files may be open. */
    private static final int FIRST_BUFFER = 4096;

    /** Gives the encoded datum of an event. */
    interface Datums {
        ByteBuffer of(Batch batch, int event);
    }

    static AvroContainers of(Settings settings) {
        return new AvroContainers(settings.get(CODEC), settings.get(BLOCK_SIZE));
    }

    private static String checkCodec(String name) {
        if (!CODECS.contains(name.toLowerCase(Locale.ROOT))) {
            throw new IllegalArgumentException("write one of " + String.join(", ", CODECS));
        }
        return name.toLowerCase(Locale.ROOT);
    }

    /** Begins a file, whose schema is that of its first event. */
    Serializer.Encoder open(OutputStream out, BiFunction<Batch, Integer, Schema> schema, Datums datums) {
        return new Serializer.Encoder() {
            private @Nullable DataFileWriter<Object> file;

            @Override
            public void write(Batch batch, int from, int to) throws IOException {
                if (file == null) {
                    file = new DataFileWriter<>(new GenericDatumWriter<>())
                            .setCodec(CodecFactory.fromString(codec))
                            .setSyncInterval(FIRST_BUFFER)
                            .create(schema.apply(batch, from), out)
                            .setSyncInterval(blockSize);
                }
                for (int i = from; i < to; i++) {
                    file.appendEncoded(datums.of(batch, i));
                }
            }

            @Override
            public void flush() throws IOException {
                if (file != null) {
                    file.flush();
                }
            }
        };
    }
}
