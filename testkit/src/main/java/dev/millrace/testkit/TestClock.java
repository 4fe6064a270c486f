package dev.millrace.testkit;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicLong;

/** A clock in UTC that moves only when it is told to. */
public final class TestClock extends Clock {
    private final AtomicLong millis = new AtomicLong(Events.TIME);

    public void advance(Duration time) {
        millis.addAndGet(time.toMillis());
    }

    public void set(Instant now) {
        millis.set(now.toEpochMilli());
    }

    @Override
    public Instant instant() {
        return Instant.ofEpochMilli(millis.get());
    }

    @Override
    public ZoneId getZone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
        return Clock.fixed(instant(), zone);
    }
}
