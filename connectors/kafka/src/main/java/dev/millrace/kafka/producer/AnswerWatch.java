package dev.millrace.kafka.producer;

import dev.millrace.api.Context;
import dev.millrace.api.Threads;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a sink unhealthy while its brokers do not answer its producer or, if that is idle, a {@link Heartbeat}. A frozen
 * broker keeps its connections open, so the producer would report nothing until {@code delivery.timeout.ms} is over. The
 * watch only reports, and interrupts nothing.
 */
final class AnswerWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AnswerWatch.class);
    private static final int PATIENCE_SECONDS = 15;

    // These two change with each record, so they are set without a memory fence.
    private final AtomicBoolean isWaiting = new AtomicBoolean();
    private final AtomicBoolean hasProgressed = new AtomicBoolean();

    private final CountDownLatch closed = new CountDownLatch(1);
    private final Heartbeat heartbeat;
    private final String servers;

    AnswerWatch(ProducerSettings settings) {
        heartbeat = new Heartbeat(settings);
        servers = settings.servers();
    }

    /** Begins to report to a sink's context. Without this call, the watch does nothing. */
    void start(Context context) {
        String reason = "Kafka at " + servers + " has not answered for more than " + PATIENCE_SECONDS + " seconds";
        Threads.daemon("watching Kafka for " + context.name(), () -> watch(context, reason))
                .start();
    }

    void beginCall() {
        isWaiting.setOpaque(true);
    }

    /** A call may return without a word from the brokers, as a send does. So its end does not count for the heartbeat. */
    void endCall() {
        isWaiting.setOpaque(false);
        hasProgressed.setOpaque(true);
    }

    /** Notes an answer, so that a long call over a slow link does not count as silence. Any thread may call it. */
    void answered() {
        hasProgressed.setOpaque(true);
        heartbeat.answered();
    }

    private void watch(Context context, String reason) {
        int silentSeconds = 0;
        boolean isReported = false;
        try (heartbeat) {
            while (!closed.await(1, TimeUnit.SECONDS)) {
                silentSeconds = hasProgressed.getAndSet(false) || !isWaiting.get() ? 0 : silentSeconds + 1;
                if (isReported != (Math.max(silentSeconds, heartbeat.tick()) > PATIENCE_SECONDS)) {
                    isReported = !isReported;
                    context.trouble(isReported ? reason : "");
                    if (!isReported && heartbeat.isAnswered()) {
                        LOG.info("Kafka at {} answers {} again", servers, context.name());
                    }
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (isReported) {
            context.trouble("");
        }
    }

    @Override
    public void close() {
        closed.countDown();
    }
}
