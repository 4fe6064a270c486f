package dev.millrace.sinks.files;

import dev.millrace.api.Counter;
import dev.millrace.api.Metric;
import dev.millrace.api.sink.SinkContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports the files that a sink begins. */
final class NewFiles {
    private static final Logger LOG = LoggerFactory.getLogger(NewFiles.class);

    private NewFiles() {}

    /**
     * Counts a file, and logs where the sink writes if it is the first. The count outlives a writer, so a retry does not
     * repeat the line, which would read like a recovery.
     */
    static void report(SinkContext context, String root, Layout layout) {
        Counter files = context.counter(Metric.CONNECTIONS_CREATED);
        if (files.getCount() == 0) {
            LOG.info("Sink {} writes its files under {}{}/", context.name(), root, layout.baseFolder());
        }
        files.inc();
    }
}
