package dev.millrace.sources.spooldir;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.Context;
import dev.millrace.api.HeaderValues;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Gives each datum of an Avro container as a body, with its schema or the schema's hash as a header. */
record AvroDeserializer(boolean literalSchema) implements Deserializer {
    @Override
    public Events open(Path file, FileContent content, long from, Context context) throws IOException {
        // Checked first, so that a file that is set aside has given nothing.
        try {
            Container trial = new Container(content, from, context);
            while (trial.next() != null) {
                // Reading a block checks it.
            }
        } catch (AvroRuntimeException | IOException | IndexOutOfBoundsException e) {
            throw new BadFile("it is not a whole Avro container");
        }
        return new Container(content, from, context);
    }

    private final class Container implements Events {
        private final DataFileReader<Object> reader;
        private final Context context;
        private final long size;
        private final Map<String, HeaderValues> headers;

        Container(FileContent content, long from, Context context) throws IOException {
            this.context = context;
            size = content.length();
            content.seek(0);
            reader = new DataFileReader<>(content, new GenericDatumReader<>());
            if (from > 0) {
                reader.seek(from);
            }
            Schema schema = reader.getSchema();
            String hash =
                    HexFormat.of().toHexDigits(Long.reverseBytes(SchemaNormalization.parsingFingerprint64(schema)));
            headers = literalSchema
                    ? Map.of("flume.avro.schema.literal", HeaderValues.of(schema.toString()))
                    : Map.of("flume.avro.schema.hash", HeaderValues.of(hash));
        }

        @Override
        public @Nullable List<Batch> next() throws IOException {
            if (!reader.hasNext()) {
                // The reader takes a file that is cut inside a block for a shorter one.
                if (reader.previousSync() != size) {
                    throw new EOFException();
                }
                return null;
            }
            long count = reader.getBlockCount();
            ByteBuffer block = reader.nextBlock();
            int end = block.arrayOffset() + block.limit();
            BinaryDecoder datums =
                    DecoderFactory.get().binaryDecoder(block.array(), end - block.remaining(), block.remaining(), null);
            BatchBuilder events = new BatchBuilder();
            for (int from = end - block.remaining(); events.size() < count; ) {
                GenericDatumReader.skip(reader.getSchema(), datums);
                int to = end - datums.inputStream().available();
                events.add(block.array(), from, to - from);
                from = to;
            }
            return List.of(events.build(context.clock().millis()).withHeaders(headers));
        }

        @Override
        public long position() {
            return reader.previousSync();
        }

        @Override
        public long bytesRead() {
            return position();
        }
    }
}
