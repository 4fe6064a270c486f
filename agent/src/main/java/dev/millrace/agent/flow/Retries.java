package dev.millrace.agent.flow;

import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import dev.millrace.api.Scheduler;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Paces the attempts of a failing component, and logs each kind of failure once and then as a count. */
public final class Retries {
    private static final Logger LOG = LoggerFactory.getLogger(Retries.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration MAX_PAUSE = Duration.ofSeconds(5);
    private static final Duration REMINDER = Duration.ofMinutes(10);
    private static final int MAX_DOUBLINGS = 10;
    private static final int MAX_KINDS = 5;

    private final String subject;
    private final Scheduler scheduler;
    private final ComponentHealth vitals;
    private final Set<String> logged = new HashSet<>();
    private int failures;
    private Deadline nextReminder;

    /** The subject begins a sentence, as in "Sink k1". */
    public Retries(String subject, ComponentHealth vitals, Scheduler scheduler) {
        this.scheduler = scheduler;
        nextReminder = scheduler.deadline(REMINDER);
        this.subject = subject;
        this.vitals = vitals;
    }

    /** Reports a failure, and says how long to wait before the next attempt. */
    public Duration failed(Throwable failure) {
        // A message may hold a header's text, as part of a path.
        String message = Failures.describe(failure).replaceAll("\\p{Cc}", "?");
        vitals.failed(message, ++failures);
        // Messages differ in generated names and numbers even when the cause is the same.
        if ((logged.size() < MAX_KINDS && logged.add(message.replaceAll("\\p{XDigit}*\\d\\p{XDigit}*", "")))
                || nextReminder.hasPassed()) {
            LOG.error(
                    "{} failed{} and keeps trying: {}",
                    subject,
                    failures == 1 ? "" : " " + failures + " times",
                    message);
            LOG.debug("The failure in full", failure);
            nextReminder = scheduler.deadline(REMINDER);
        }
        Duration pause = FIRST_PAUSE.multipliedBy(1L << Math.min(failures - 1, MAX_DOUBLINGS));
        return pause.compareTo(MAX_PAUSE) < 0 ? pause : MAX_PAUSE;
    }

    public void succeeded() {
        if (failures > 0) {
            LOG.info("{} works again, after {} failures", subject, failures);
            failures = 0;
            logged.clear();
            vitals.works();
        }
    }
}
