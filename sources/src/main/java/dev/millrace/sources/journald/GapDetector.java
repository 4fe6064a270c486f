package dev.millrace.sources.journald;

import dev.millrace.api.Context;
import dev.millrace.api.Metric;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports entries that were deleted before they were read. A gap in the numbers is no proof of that, since a new boot or
 * a file that this user cannot read leaves one too. But vacuuming deletes the oldest files first, so a gap counts as a
 * loss if the entry before it is gone as well.
 */
final class GapDetector {
    private static final Logger LOG = LoggerFactory.getLogger(GapDetector.class);

    /** Each check runs {@code journalctl}, and some journals are full of harmless gaps. */
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(5);

    private final JournaldSource settings;
    private final Context context;
    private long nextCheck;

    /** The entry before the first gap that has not been checked. */
    private @Nullable JournalCursor beforeGap;

    /** How many numbers those gaps lack, as far as that is known. */
    private long missing;

    GapDetector(JournaldSource settings, Context context) {
        this.settings = settings;
        this.context = context;
    }

    /**
     * Takes note of a new entry.
     *
     * @param previous the entry that was read before it
     * @param position the number after the last one that was read in its stream, or 0
     */
    void observe(JournalCursor previous, JournalCursor next, long position) {
        if (next.number() == position || next.number() == previous.number() + 1 || next.isSameEntry(previous)) {
            return;
        }
        beforeGap = beforeGap == null ? previous : beforeGap;
        if (position > 0 || next.isSameSequence(previous)) {
            missing += Math.max(0, next.number() - (position > 0 ? position : previous.number() + 1));
        }
    }

    void checkIfDue() throws IOException {
        if (context.clock().millis() >= nextCheck) {
            check();
        }
    }

    void check() throws IOException {
        JournalCursor before = beforeGap;
        if (before == null) {
            return;
        }
        if (Journalctl.first(settings, "--cursor=" + before.text())
                .filter(before::isSameEntry)
                .isEmpty()) {
            context.counter(Metric.LOST_FILES).inc();
            context.counter(Metric.LOST_EVENTS).inc(missing);
            LOG.error(
                    "Source {} {}: the journal was vacuumed or cleared beyond the last entry that it read, {}. It goes on with"
                            + " the oldest that is left. Keep more of the journal, with SystemMaxUse in journald.conf",
                    context.name(),
                    missing > 0 ? "lost up to " + missing + " entries" : "may have lost entries",
                    before.text());
        }
        beforeGap = null;
        missing = 0;
        nextCheck = context.clock().millis() + CHECK_INTERVAL.toMillis();
    }
}
