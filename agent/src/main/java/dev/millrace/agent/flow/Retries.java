package dev.millrace.agent.flow;

import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Paces the attempts of a failing component, and logs a repeated failure once and then as a count. */
public final class Retries {
    private static final Logger LOG = LoggerFactory.getLogger(Retries.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration MAX_PAUSE = Duration.ofSeconds(5);
    private static final Duration REMINDER = Duration.ofMinutes(1);
    private static final int MAX_DOUBLINGS = 10;

    private final String subject;
    private int failures;
    private String lastKind = "";
    private Deadline nextReminder = Deadline.in(Duration.ZERO);

    /** The subject begins a sentence, as in "Sink k1". */
    public Retries(String subject) {
        this.subject = subject;
    }

    /** Reports a failure, and says how long to wait before the next attempt. */
    public Duration failed(Throwable failure) {
        String message = Failures.describe(failure);
        // Messages differ in generated names and numbers even when the cause is the same.
        String kind = message.replaceAll("\\p{XDigit}*\\d\\p{XDigit}*", "");
        failures++;
        if (!kind.equals(lastKind) || nextReminder.hasPassed()) {
            LOG.error(
                    "{} failed{} and keeps trying: {}",
                    subject,
                    failures == 1 ? "" : " " + failures + " times",
                    message);
            LOG.debug("The failure in full", failure);
            lastKind = kind;
            nextReminder = Deadline.in(REMINDER);
        }
        Duration pause = FIRST_PAUSE.multipliedBy(1L << Math.min(failures - 1, MAX_DOUBLINGS));
        return pause.compareTo(MAX_PAUSE) < 0 ? pause : MAX_PAUSE;
    }

    public void succeeded() {
        if (failures > 0) {
            LOG.info("{} works again", subject);
            failures = 0;
            lastKind = "";
        }
    }
}
