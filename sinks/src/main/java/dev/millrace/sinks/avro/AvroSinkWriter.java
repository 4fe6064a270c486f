package dev.millrace.sinks.avro;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Metric;
import dev.millrace.api.sink.SinkWriter;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Sends batches to an avro source, and connects when it needs to. */
public final class AvroSinkWriter implements SinkWriter {
    /** Half of what an avro source takes by default, which leaves room for headers. */
    private static final int MAX_CALL_BYTES = 16 << 20;

    /** The receiver has answered that it stored none of a call's events. */
    public static final class RefusedException extends IOException {
        RefusedException(String target) {
            super(target + " refused the events; its channel may be full, or smaller than batch-size");
        }
    }

    private final AvroSink settings;
    private final Context context;
    private @Nullable AvroClient client;

    public AvroSinkWriter(AvroSink settings, Context context) {
        this.settings = settings;
        this.context = context;
    }

    @Override
    public void write(Batch batch) throws IOException {
        for (int from = 0, to; from < batch.size(); from = to) {
            to = callEnd(batch, from, settings.batchSize());
            if (client == null || client.isDueForReset()) {
                close();
                client = AvroClient.connect(settings);
                context.counter(Metric.CONNECTIONS_CREATED).inc();
            }
            client.append(batch.slice(from, to));
        }
    }

    /** Returns the end of the events that one call can carry, if it begins at {@code from}. */
    public static int callEnd(Batch batch, int from, int maxEvents) {
        int to = (int) Math.min(batch.size(), (long) from + maxEvents);
        while (to > from + 1 && batch.start(to) - batch.start(from) > MAX_CALL_BYTES) {
            to--;
        }
        return to;
    }

    @Override
    public void close() {
        if (client != null) {
            client.close();
            client = null;
            context.counter(Metric.CONNECTIONS_CLOSED).inc();
        }
    }
}
