package dev.millrace.sinks.serializer;

import dev.millrace.api.Context;
import dev.millrace.api.sink.Serializer;
import dev.millrace.wire.AvroOutput;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.apache.avro.Schema;

/** Whole events in an Avro container. */
record AvroEvents(AvroContainers containers) implements Serializer {
    private static final Schema EVENT = new Schema.Parser().parse("""
            {"type": "record", "name": "Event", "fields": [
              {"name": "headers", "type": {"type": "map", "values": "string"}},
              {"name": "body", "type": "bytes"}]}""");

    @Override
    public Encoder open(OutputStream out, Context context) {
        AvroOutput datum = new AvroOutput();
        return containers.open(out, (batch, first) -> EVENT, (batch, event) -> {
            datum.reset();
            // Readers in other languages refuse a string that is not UTF-8.
            return ByteBuffer.wrap(
                    datum.event(batch, event, batch.printableHeadersOf(event)).toByteArray());
        });
    }
}
