package dev.millrace.agent.flow;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Something that happens once, and that threads can wait for. */
public final class Signal {
    private final CountDownLatch latch = new CountDownLatch(1);

    public void raise() {
        latch.countDown();
    }

    public boolean isRaised() {
        return latch.getCount() == 0;
    }

    public boolean await(Duration wait) throws InterruptedException {
        return latch.await(wait.toNanos(), TimeUnit.NANOSECONDS);
    }
}
