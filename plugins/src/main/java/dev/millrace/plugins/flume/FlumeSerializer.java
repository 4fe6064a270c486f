package dev.millrace.plugins.flume;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Rejects;
import dev.millrace.api.sink.Serializer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.apache.flume.serialization.EventSerializer;

/** Runs a Flume serializer into a buffer, so that an event on which it throws leaves no half record in the file. */
record FlumeSerializer(EventSerializer.Builder builder, Map<String, String> keys) implements Serializer {
    @Override
    public Encoder open(OutputStream out, Context context) throws IOException {
        ByteArrayOutputStream buffer = new ByteArrayOutputStream();
        EventSerializer plugin = FlumeBridge.call(() -> builder.build(new org.apache.flume.Context(keys), buffer));
        Encoder encoder = new Encoder() {
            @Override
            public void write(Batch batch, int from, int to) throws IOException {
                Rejects rejects = new Rejects(batch);
                FlumeBridge.run(() -> {
                    for (int i = from; i < to; i++) {
                        try {
                            plugin.write(EventCopies.of(batch, i));
                        } catch (IOException | RuntimeException | StackOverflowError e) {
                            // The buffer cannot fail, so the fault is in the event.
                            buffer.reset();
                            rejects.add(i, FlumeBridge.reason(e));
                        }
                        drain();
                    }
                });
                rejects.deadLetter(context);
            }

            @Override
            public void flush() throws IOException {
                FlumeBridge.run(plugin::flush);
                drain();
            }

            @Override
            public void finish() throws IOException {
                FlumeBridge.run(plugin::flush);
                FlumeBridge.run(plugin::beforeClose);
                drain();
            }

            private void drain() throws IOException {
                buffer.writeTo(out);
                buffer.reset();
            }
        };
        FlumeBridge.run(plugin::afterCreate);
        encoder.flush();
        return encoder;
    }
}
