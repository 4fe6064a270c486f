package dev.millrace.sources.taildir;

import dev.millrace.api.Context;
import dev.millrace.api.Counter;
import dev.millrace.api.Metric;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs and counts the text that is gone without having been read. */
final class LossReporter {
    private static final Logger LOG = LoggerFactory.getLogger(LossReporter.class);

    private final String source;
    private final Counter files;
    private final Counter bytes;

    LossReporter(Context context) {
        source = context.name();
        files = context.counter(Metric.LOST_FILES);
        bytes = context.counter(Metric.LOST_BYTES);
    }

    /** Reports bytes that were seen in a file, and that no file has any more. */
    void lost(Generation file, long length) {
        files.inc();
        bytes.inc(length);
        LOG.error(
                "Source {} lost at least {} unread bytes of {}: the file was truncated or deleted, and no copy has them",
                source,
                length,
                file.path());
    }

    /**
     * Reports the lines that a log got between being copied and being truncated. That gap is part of how {@code copytruncate}
     * works and no fault of the moment, so it is counted, but only a warning.
     */
    void missedByCopy(Generation file, long length) {
        files.inc();
        bytes.inc(length);
        LOG.warn(
                "Source {} lost at least {} unread bytes of {}, which were written after rotation had copied the file."
                        + " To avoid that, rotate with create instead of copytruncate",
                source,
                length,
                file.path());
    }

    /** Reports a file that rotation deleted, with whatever was added to it, while the agent was stopped. */
    void expired(Generation file) {
        files.inc();
        LOG.error(
                "Source {} lost what followed byte {} of {}: rotation deleted it while the agent was stopped."
                        + " Keep more rotated files",
                source,
                file.position().offset(),
                file.path());
    }

    /** Reports an archive that is gone before its end was read. How much text it had left is unknown. */
    void unfinished(Generation file) {
        files.inc();
        LOG.error(
                "Source {} lost whatever followed byte {} of the text in {}: the archive was deleted before it was read to its end. Keep more rotated files",
                source,
                file.position().offset(),
                file.path());
    }

    /** Mentions a file that disappeared while the agent was stopped, and had no unread text as far as is known. */
    void vanished(Generation file) {
        LOG.warn(
                "Source {} finds no file with the earlier content of {}. Anything that was added after byte {} is lost",
                source,
                file.path(),
                file.position().offset());
    }

    void damaged(Generation file, String reason) {
        files.inc();
        bytes.inc(file.unread());
        LOG.error(
                "Source {} lost what follows byte {} of the text in {}, since the archive is damaged: {}",
                source,
                file.position().offset(),
                file.path(),
                reason);
    }
}
