package dev.millrace.cli;

import dev.millrace.api.Scheduler;
import java.time.Clock;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** The system's scheduler, with clocks that a test can put forward. */
final class ShiftedTime implements Scheduler {
    private final Scheduler real = Scheduler.system();
    private final AtomicLong shiftNanos = new AtomicLong();

    ShiftedTime advance(Duration time) {
        shiftNanos.addAndGet(time.toNanos());
        return this;
    }

    @Override
    public Clock clock() {
        InstantSource shifted = () -> real.clock().instant().plusNanos(shiftNanos.get());
        return shifted.withZone(real.clock().getZone());
    }

    @Override
    public long nanoTime() {
        return real.nanoTime() + shiftNanos.get();
    }

    @Override
    public boolean await(Object monitor, BooleanSupplier condition, Duration timeout) throws InterruptedException {
        return real.await(monitor, condition, timeout);
    }

    @Override
    public void sleep(Duration time) {
        real.sleep(time);
    }

    @Override
    public void start(String name, Runnable work) {
        real.start(name, work);
    }
}
