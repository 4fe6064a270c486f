package dev.millrace.api;

import java.util.concurrent.atomic.LongAdder;

/** The value of one {@link Metric} of one component. Thread-safe, and cheap enough to update for every batch. */
public interface Counter {
    /** Adds to the value. Only a gauge may be given a negative amount. */
    void inc(long amount);

    default void inc() {
        inc(1);
    }

    /** Adds the milliseconds since a reading of {@link System#nanoTime}. Times below one add up correctly on average. */
    default void addMillisSince(long nanoTime) {
        inc(Math.floorDiv(System.nanoTime(), 1_000_000) - Math.floorDiv(nanoTime, 1_000_000));
    }

    long getCount();

    /** Creates a counter that no monitor shows, for a component that runs outside an agent. */
    static Counter detached() {
        LongAdder sum = new LongAdder();
        return new Counter() {
            @Override
            public void inc(long amount) {
                sum.add(amount);
            }

            @Override
            public long getCount() {
                return sum.sum();
            }
        };
    }
}
