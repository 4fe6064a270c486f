package dev.millrace.tables;

import java.time.Duration;
import java.util.Arrays;

/**
 * Estimates how far a sequence of events has come in time, in a way that events with a wrong clock do not move: it is the
 * lower median of the latest ones. The more events come, the more of them must agree.
 */
final class RecentTimes {
    /** The largest number of samples that an estimate uses. */
    static final int SAMPLES = 64;

    /** An estimate uses one sample for this many of the events of about the last minute. */
    static final int EVENTS_PER_SAMPLE = 8;

    private static final long HALF_LIFE = Duration.ofMinutes(1).toMillis();

    private final long[] ring = new long[SAMPLES];
    private long samples;
    private long recentEvents;
    private long halvedAt;

    /** Counts events that arrive now, whether or not they are sampled. */
    void count(int events, long now) {
        long halvings = (now - halvedAt) / HALF_LIFE;
        if (halvings > 0) {
            recentEvents >>= Math.min(halvings, Long.SIZE - 1);
            halvedAt = now;
        }
        recentEvents += events;
    }

    void sample(long time) {
        ring[(int) (samples++ % SAMPLES)] = time;
    }

    boolean isEmpty() {
        return samples == 0;
    }

    /** Whether the estimate rests on more than one event. */
    boolean isConfirmed() {
        return samples > 1;
    }

    /** Returns the lower median of the latest samples, of which there must be at least one. */
    long estimate() {
        long wanted = Math.max(2, Math.min(SAMPLES, recentEvents / EVENTS_PER_SAMPLE));
        long[] latest = new long[(int) Math.min(samples, wanted)];
        Arrays.setAll(latest, age -> ring[(int) ((samples - 1 - age) % SAMPLES)]);
        Arrays.sort(latest);
        return latest[(latest.length - 1) / 2];
    }
}
