package dev.millrace.sinks.files;

import dev.millrace.api.Context;
import dev.millrace.api.Counter;
import dev.millrace.api.Metric;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs and counts the committed bytes that recovery cannot find. */
record Losses(Counter files, Counter bytes) {
    private static final Logger LOG = LoggerFactory.getLogger(Losses.class);

    static Losses of(Context context) {
        return new Losses(context.counter(Metric.LOST_FILES), context.counter(Metric.LOST_BYTES));
    }

    /** For a sink that has left the config, and has no counters any more. */
    static Losses onlyLogged() {
        return new Losses(Counter.detached(), Counter.detached());
    }

    void add(String file, long lost, String cause) {
        LOG.error("Lost {} committed bytes of {}: something else {} the file", lost, file, cause);
        files.inc();
        bytes.inc(lost);
    }
}
