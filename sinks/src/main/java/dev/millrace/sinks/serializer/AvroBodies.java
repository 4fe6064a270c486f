package dev.millrace.sinks.serializer;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Cursor;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.sink.Serializer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URL;
import java.nio.ByteBuffer;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/**
 * Writes bodies that are Avro datums into a container. Each is validated first, since one that did not fit the schema
 * would corrupt the rest of its block.
 */
record AvroBodies(AvroContainers containers, Schemas schemas) implements Serializer {
    private static final String LITERAL = "flume.avro.schema.literal";
    private static final String URL = "flume.avro.schema.url";

    @Override
    public Batch rejectInvalid(Batch batch, Context context) throws IOException {
        return Cursor.edit(batch, context, (event, unused) -> {
            String literal = event.header(LITERAL);
            String text = literal != null ? literal : schemas.fetch(event.header(URL));
            if (!fits(event, schemas.parse(text))) {
                throw new Cursor.Rejected("its body is not a datum of its Avro schema");
            }
            event.setHeader(LITERAL, text);
        });
    }

    private static boolean fits(Cursor event, Schema schema) {
        BinaryDecoder body = DecoderFactory.get().binaryDecoder(event.data(), event.start(), event.length(), null);
        try {
            GenericDatumReader.skip(schema, body);
            return body.isEnd();
        } catch (IOException | RuntimeException e) {
            return false;
        }
    }

    @Override
    public HeaderValues schemaKeys(Batch valid) {
        return valid.header(LITERAL);
    }

    @Override
    public Encoder open(OutputStream out, Context context) {
        return containers.open(
                out,
                (batch, first) -> schemas.parse(requireNonNull(schemaKeys(batch).text(first))),
                (batch, event) -> ByteBuffer.wrap(batch.data(), batch.start(event), batch.length(event)));
    }
}
