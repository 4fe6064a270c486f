package dev.millrace.cli;

import dev.millrace.api.Deadline;
import dev.millrace.api.Numbers;
import dev.millrace.api.Scheduler;
import dev.millrace.bulk.run.Meter;
import java.time.Duration;
import java.util.OptionalDouble;
import java.util.function.Consumer;

/** Shows how far a run has come: as a bar on a terminal, and as a line now and then in a log. */
final class ProgressDisplay implements AutoCloseable {
    static final boolean ON_TERMINAL = Boolean.getBoolean("millrace.terminal.err");

    /** The control sequence that erases the bar from its line. */
    static final String CLEAR = ON_TERMINAL ? "\r\033[K" : "";

    private static final int WIDTH = 24;
    private static final Duration REDRAW = Duration.ofMillis(250);

    /** A log gets its first line after this long. The pause then doubles, up to a minute. */
    private static final long FIRST_LOG_SECONDS = 5;

    private static final long MAX_LOG_SECONDS = 60;

    private boolean closed;

    ProgressDisplay(Meter meter, Consumer<String> log) {
        Scheduler.system().start("progress", () -> show(meter, log));
    }

    /** The monitor is held while printing, so that nothing is printed after {@link #close}. */
    private synchronized void show(Meter meter, Consumer<String> log) {
        long pause = FIRST_LOG_SECONDS;
        Deadline nextLog = Deadline.in(Duration.ofSeconds(pause));
        try {
            while (!Scheduler.system().await(this, () -> closed, REDRAW)) {
                OptionalDouble share = meter.share();
                String rows = Numbers.count(meter.counts().read(), "row");
                String percent = (int) (share.orElse(0) * 100) + "%";
                if (ON_TERMINAL) {
                    System.err.print(CLEAR + (share.isEmpty() ? "" : bar(share.getAsDouble()) + percent + "  ") + rows);
                }
                if (nextLog.hasPassed()) {
                    log.accept(
                            "Progress: " + rows + " read" + (share.isEmpty() ? "" : ", " + percent + " of the input"));
                    pause = Math.min(MAX_LOG_SECONDS, 2 * pause);
                    nextLog = Deadline.in(Duration.ofSeconds(pause));
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static String bar(double share) {
        int filled = (int) (share * WIDTH);
        return "[" + "#".repeat(filled) + " ".repeat(WIDTH - filled) + "] ";
    }

    @Override
    public synchronized void close() {
        closed = true;
        notifyAll();
        System.err.print(CLEAR);
    }
}
