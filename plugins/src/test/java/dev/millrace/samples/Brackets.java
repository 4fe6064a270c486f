package dev.millrace.samples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.flume.Context;
import org.apache.flume.Event;
import org.apache.flume.serialization.EventSerializer;

/** A Flume serializer that fails in the middle of "boom". */
public final class Brackets implements EventSerializer.Builder {
    @Override
    public EventSerializer build(Context context, OutputStream out) {
        return new EventSerializer() {
            @Override
            public void afterCreate() throws IOException {
                out.write(context.getString("title").getBytes(UTF_8));
            }

            @Override
            public void afterReopen() {}

            @Override
            public void write(Event event) throws IOException {
                out.write('[');
                if (new String(event.getBody(), UTF_8).equals("boom")) {
                    throw new NumberFormatException();
                }
                out.write(event.getBody());
                out.write(']');
            }

            @Override
            public void flush() {}

            @Override
            public void beforeClose() throws IOException {
                out.write('.');
            }

            @Override
            public boolean supportsReopen() {
                return false;
            }
        };
    }
}
