package dev.millrace.cli;

import dev.millrace.bulk.run.Meter;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.Timer;
import java.util.TimerTask;

/** Shows how far a run has come, if standard error is a terminal. */
final class ProgressBar implements AutoCloseable {
    static final boolean ON_TERMINAL = Boolean.getBoolean("millrace.terminal.err");
    private static final int WIDTH = 24;
    private static final long INTERVAL_MILLIS = 250;

    /** Takes the bar off its line. */
    static final String CLEAR = ON_TERMINAL ? "\r\033[K" : "";

    private final Timer timer = new Timer("progress", true);
    private boolean closed;

    ProgressBar(Meter meter) {
        if (ON_TERMINAL) {
            timer.schedule(
                    new TimerTask() {
                        @Override
                        public void run() {
                            draw(meter);
                        }
                    },
                    INTERVAL_MILLIS,
                    INTERVAL_MILLIS);
        }
    }

    private synchronized void draw(Meter meter) {
        if (!closed) {
            System.err.print(CLEAR + line(meter.share(), meter.counts().read()));
        }
    }

    static String line(OptionalDouble share, long rows) {
        int filled = (int) (share.orElse(0) * WIDTH);
        String bar = share.isEmpty()
                ? ""
                : "[" + "#".repeat(filled) + " ".repeat(WIDTH - filled) + "] " + (int) (share.getAsDouble() * 100)
                        + "%  ";
        return bar + String.format(Locale.ENGLISH, "%,d rows", rows);
    }

    @Override
    public synchronized void close() {
        closed = true;
        timer.cancel();
        System.err.print(CLEAR);
    }
}
