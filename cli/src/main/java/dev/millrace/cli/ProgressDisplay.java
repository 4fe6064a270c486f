package dev.millrace.cli;

import dev.millrace.bulk.run.Meter;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.Consumer;

/** Shows how far a run has come: as a bar on a terminal, and as a line now and then in a log. */
final class ProgressDisplay implements AutoCloseable {
    static final boolean ON_TERMINAL = Boolean.getBoolean("millrace.terminal.err");
    private static final int WIDTH = 24;
    private static final long INTERVAL_MILLIS = 250;

    /** A log gets its first line after this long. The pause then doubles, up to a minute. */
    private static final long FIRST_LOG_MILLIS = 5000;

    private static final long MAX_LOG_PAUSE_MILLIS = 60_000;

    /** Takes the bar off its line. */
    static final String CLEAR = ON_TERMINAL ? "\r\033[K" : "";

    private final Timer timer = new Timer("progress", true);
    private final Meter meter;
    private final Consumer<String> log;
    private boolean closed;

    ProgressDisplay(Meter meter, Consumer<String> log) {
        this.meter = meter;
        this.log = log;
        if (ON_TERMINAL) {
            after(INTERVAL_MILLIS, this::draw);
        }
        logAfter(FIRST_LOG_MILLIS);
    }

    private void draw() {
        System.err.print(CLEAR + bar(meter.share(), meter.counts().read()));
        after(INTERVAL_MILLIS, this::draw);
    }

    private void logAfter(long pause) {
        after(pause, () -> {
            OptionalDouble share = meter.share();
            log.accept(String.format(
                            Locale.ENGLISH,
                            "Progress: %,d rows read",
                            meter.counts().read())
                    + (share.isEmpty() ? "" : ", " + percent(share.getAsDouble()) + " of the input"));
            logAfter(Math.min(MAX_LOG_PAUSE_MILLIS, 2 * pause));
        });
    }

    private void after(long millis, Runnable step) {
        timer.schedule(
                new TimerTask() {
                    @Override
                    public void run() {
                        synchronized (ProgressDisplay.this) {
                            if (!closed) {
                                step.run();
                            }
                        }
                    }
                },
                millis);
    }

    private static String percent(double share) {
        return (int) (share * 100) + "%";
    }

    static String bar(OptionalDouble share, long rows) {
        int filled = (int) (share.orElse(0) * WIDTH);
        String bar = share.isEmpty()
                ? ""
                : "[" + "#".repeat(filled) + " ".repeat(WIDTH - filled) + "] " + percent(share.getAsDouble()) + "  ";
        return bar + String.format(Locale.ENGLISH, "%,d rows", rows);
    }

    @Override
    public synchronized void close() {
        closed = true;
        timer.cancel();
        System.err.print(CLEAR);
    }
}
