package dev.millrace.agent.flow;

import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a failing component its exponential backoff, and logs each kind of failure once and later as a count. */
final class Retries {
    private static final Logger LOG = LoggerFactory.getLogger(Retries.class);
    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long MAX_PAUSE_MILLIS = 5000;
    private static final Duration REMINDER = Duration.ofMinutes(10);

    /** A retry often gets a few events through before it fails again, so a recovery is logged only once it has lasted. */
    private static final Duration SETTLING_TIME = Duration.ofSeconds(5);

    private static final int MAX_DOUBLINGS = 10;
    private static final int MAX_KINDS = 5;

    private final String subject;
    private final Telemetry telemetry;
    private final Set<String> logged = new HashSet<>();
    private Deadline nextReminder;
    private Deadline settled;

    /** The failures since the last success, which decide the pause. */
    private int failures;

    /** The failures since the last recovery that was logged. */
    private int failuresOfOutage;

    /** The subject begins the sentences in the log, as in "Sink k1". */
    Retries(String subject, Telemetry telemetry) {
        this.subject = subject;
        this.telemetry = telemetry;
        nextReminder = telemetry.scheduler.deadline(REMINDER);
        settled = telemetry.scheduler.deadline(Duration.ZERO);
    }

    /** Reports a failure, and returns how long to wait before the next attempt. */
    Duration failed(Throwable failure) {
        // Control characters are replaced, because a message may hold a header's text as part of a path.
        String message = Failures.describe(failure).replaceAll("\\p{Cc}", "?");
        telemetry.failed(message, ++failures);
        failuresOfOutage++;
        // Messages differ in generated names and numbers even when the cause is the same.
        String kind = message.replaceAll("\\p{XDigit}*\\d\\p{XDigit}*", "");
        if ((logged.size() < MAX_KINDS && logged.add(kind)) || nextReminder.hasPassed()) {
            String times = failuresOfOutage == 1 ? "" : " " + failuresOfOutage + " times";
            LOG.error("{} failed{} and keeps trying: {}", subject, times, message);
            LOG.debug("The failure in full", failure);
            nextReminder = telemetry.scheduler.deadline(REMINDER);
        }
        return Duration.ofMillis(
                Math.min(MAX_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << Math.min(failures - 1, MAX_DOUBLINGS)));
    }

    boolean isFailing() {
        return failures > 0;
    }

    void succeeded() {
        if (isFailing()) {
            failures = 0;
            settled = telemetry.scheduler.deadline(SETTLING_TIME);
            telemetry.recovered();
        }
    }

    /** Logs the end of an outage once the component has worked for a while. A running component calls this regularly. */
    void logRecovery() {
        if (failuresOfOutage > 0 && !isFailing() && settled.hasPassed()) {
            LOG.info(
                    "{} works again, after {} {}",
                    subject,
                    failuresOfOutage,
                    failuresOfOutage == 1 ? "failure" : "failures");
            failuresOfOutage = 0;
            logged.clear();
        }
    }
}
