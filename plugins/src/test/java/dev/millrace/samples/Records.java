package dev.millrace.samples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flume.Context;
import org.apache.flume.Event;
import org.apache.flume.event.EventBuilder;
import org.apache.flume.serialization.EventDeserializer;
import org.apache.flume.serialization.ResettableInputStream;

/** A Flume deserializer of records that end with a separator. It fails on the record "boom". */
public final class Records implements EventDeserializer.Builder {
    @Override
    public EventDeserializer build(Context context, ResettableInputStream in) {
        char separator = context.getString("separator").charAt(0);
        return new EventDeserializer() {
            @Override
            public Event readEvent() throws IOException {
                StringBuilder text = new StringBuilder();
                int next;
                while ((next = in.readChar()) >= 0 && next != separator) {
                    text.append((char) next);
                }
                if (text.toString().equals("boom")) {
                    throw new NumberFormatException(text.toString());
                }
                return next < 0 && text.isEmpty() ? null : EventBuilder.withBody(text.toString(), UTF_8);
            }

            @Override
            public List<Event> readEvents(int wanted) throws IOException {
                List<Event> events = new ArrayList<>();
                for (Event event; events.size() < wanted && (event = readEvent()) != null; ) {
                    events.add(event);
                }
                return events;
            }

            @Override
            public void mark() throws IOException {
                in.mark();
            }

            @Override
            public void reset() throws IOException {
                in.reset();
            }

            @Override
            public void close() throws IOException {
                in.close();
            }
        };
    }
}
