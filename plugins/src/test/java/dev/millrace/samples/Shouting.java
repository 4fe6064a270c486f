package dev.millrace.samples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.flume.Context;
import org.apache.flume.Event;
import org.apache.flume.interceptor.Interceptor;

/** An interceptor as Flume's users write them. It drops "drop", and throws on "boom". */
public final class Shouting implements Interceptor {
    private final String suffix;

    private Shouting(String suffix) {
        this.suffix = suffix;
    }

    @Override
    public void initialize() {}

    @Override
    public Event intercept(Event event) {
        String body = new String(event.getBody(), UTF_8);
        if (body.equals("boom")) {
            throw new NumberFormatException(body);
        }
        event.setBody((body.toUpperCase(Locale.ROOT) + suffix).getBytes(UTF_8));
        event.getHeaders().put("by", "plugin");
        return body.equals("drop") ? null : event;
    }

    @Override
    public List<Event> intercept(List<Event> events) {
        return events.stream().map(this::intercept).filter(Objects::nonNull).toList();
    }

    @Override
    public void close() {}

    /** What a config names. */
    public static final class Builder implements Interceptor.Builder {
        private String suffix;

        @Override
        public void configure(Context context) {
            suffix = context.getString("suffix", "");
        }

        @Override
        public Interceptor build() {
            return new Shouting(suffix);
        }
    }
}
