package dev.millrace.sinks.hdfs;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.sink.Serializer;
import dev.millrace.storage.codec.Codec;
import dev.millrace.storage.codec.CompressedFile;
import java.io.IOException;
import java.io.OutputStream;

/** Compresses another serializer's output, so that the file can be truncated after any flush. */
record CompressedSerializer(Codec codec, Serializer inner) implements Serializer {
    @Override
    public Batch rejectInvalid(Batch batch, Context context) throws IOException {
        return inner.rejectInvalid(batch, context);
    }

    @Override
    public HeaderValues schemaKeys(Batch valid) {
        return inner.schemaKeys(valid);
    }

    @Override
    public Encoder open(OutputStream out, Context context) throws IOException {
        CompressedFile compressor = new CompressedFile(codec, out);
        Encoder encoder = inner.open(compressor, context);
        return new Encoder() {
            @Override
            public void write(Batch batch, int from, int to) throws IOException {
                encoder.write(batch, from, to);
            }

            @Override
            public void flush() throws IOException {
                encoder.flush();
                compressor.endMember();
            }

            @Override
            public void finish() throws IOException {
                encoder.finish();
                compressor.endMember();
                out.write(trailer());
            }

            @Override
            public byte[] trailer() {
                return compressor.trailer();
            }
        };
    }
}
