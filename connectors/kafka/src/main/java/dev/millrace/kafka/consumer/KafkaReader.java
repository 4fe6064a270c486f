package dev.millrace.kafka.consumer;

import dev.millrace.api.Deadline;
import dev.millrace.api.Metric;
import dev.millrace.api.source.DuplicateAgentException;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a subscription: waits until the brokers answer, joins the group, and reports a loss of contact. */
final class KafkaReader implements SourceReader {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaReader.class);
    private static final Duration HEARTBEAT_TIMEOUT = Duration.ofSeconds(15);
    private static final Duration CONTACT_CHECK = Duration.ofMillis(500);

    private final Subscription subscription;
    private final RecordMapping mapping;
    private final SourceContext context;
    private final Brokers brokers;
    private @Nullable GroupMember member;
    private Deadline nextContactCheck = Deadline.in(CONTACT_CHECK);
    private Deadline contactDue = Deadline.in(HEARTBEAT_TIMEOUT.multipliedBy(2));

    KafkaReader(Subscription subscription, RecordMapping mapping, SourceContext context) throws IOException {
        this.subscription = subscription;
        this.mapping = mapping;
        this.context = context;
        // The monitors show these from now on, even while the brokers are down.
        List.of(Metric.KAFKA_POLL_MILLIS, Metric.KAFKA_EMPTY_POLLS, Metric.KAFKA_COMMIT_MILLIS)
                .forEach(context::counter);
        brokers = new Brokers(subscription.config(), Brokers.CALL_TIMEOUT);
    }

    @Override
    public boolean poll() throws IOException, InterruptedException {
        if (member == null) {
            join();
        } else {
            try {
                member.poll();
            } catch (FencedInstanceIdException e) {
                throw fenced();
            }
        }
        checkContact();
        return member != null;
    }

    @Override
    public void hold() throws IOException {
        if (member != null) {
            try {
                member.hold();
            } catch (FencedInstanceIdException e) {
                throw fenced();
            }
            checkContact();
        }
    }

    private static DuplicateAgentException fenced() {
        return new DuplicateAgentException(
                "another agent reads Kafka under the same group.instance.id, most likely from a copy"
                        + " of this state folder; stop one of them, or give it an empty --state-dir");
    }

    private void join() throws IOException {
        try {
            member = new GroupMember(subscription, mapping, brokers, context);
        } catch (RetriableException e) {
            LOG.debug("Source {} has no answer from its brokers yet", context.name(), e);
        }
    }

    /**
     * Reports missing heartbeats, since a consumer whose brokers are gone throws nothing and only returns no records.
     */
    private void checkContact() {
        if (nextContactCheck.hasPassed()) {
            nextContactCheck = Deadline.in(CONTACT_CHECK);
            if (member != null && member.hasHeartbeatWithin(HEARTBEAT_TIMEOUT)) {
                contactDue = Deadline.in(HEARTBEAT_TIMEOUT);
            }
            context.trouble(contactDue.hasPassed() ? "it has no contact with its Kafka group" : "");
        }
    }

    @Override
    public void close() {
        try (brokers) {
            if (member != null) {
                member.close();
            }
        }
    }
}
