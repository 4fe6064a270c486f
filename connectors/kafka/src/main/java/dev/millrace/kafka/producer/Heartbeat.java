package dev.millrace.kafka.producer;

import dev.millrace.api.Failures;
import dev.millrace.kafka.client.KafkaClients;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells whether the brokers still answer while a producer has nothing to send. After a few seconds without an answer it asks
 * them for the cluster's id, through an admin client that a busy sink never creates. Only {@link #answered} is thread-safe.
 */
final class Heartbeat implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Heartbeat.class);
    private static final int INTERVAL_SECONDS = 5;

    /** This is short, so that there is time to ask a second broker if only the first one is frozen. */
    private static final int REQUEST_TIMEOUT_MILLIS = 5000;

    private final ProducerSettings settings;
    private final AtomicBoolean hasAnswer = new AtomicBoolean();
    private @Nullable Admin admin;
    private KafkaFuture<?> request = KafkaFuture.completedFuture("");
    private int quietSeconds;

    Heartbeat(ProducerSettings settings) {
        this.settings = settings;
    }

    /** Notes an answer from a broker. It is called for each record, so it sets no memory fence. */
    void answered() {
        hasAnswer.setOpaque(true);
    }

    /** Must be called once a second. It returns for how many seconds the brokers have been asked in vain. */
    int tick() {
        quietSeconds = hasAnswer.getAndSet(false) ? 0 : quietSeconds + 1;
        if (quietSeconds >= INTERVAL_SECONDS && request.isDone()) {
            ask();
        }
        return Math.max(0, quietSeconds - INTERVAL_SECONDS);
    }

    /** Whether a broker has answered between the last two ticks. */
    boolean isAnswered() {
        return quietSeconds == 0;
    }

    private void ask() {
        try {
            admin = admin != null ? admin : KafkaClients.create(config(), Admin::create);
            request = admin.describeCluster().clusterId().whenComplete((id, failure) -> {
                // A refusal is an answer too.
                if (failure == null || Failures.causes(failure).noneMatch(TimeoutException.class::isInstance)) {
                    answered();
                }
            });
        } catch (IOException e) {
            LOG.debug("Cannot ask Kafka at {} whether it is there", settings.servers(), e);
        }
    }

    private Map<String, Object> config() {
        Map<String, Object> config = new HashMap<>(settings.config());
        config.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, REQUEST_TIMEOUT_MILLIS);
        config.remove(AdminClientConfig.RETRIES_CONFIG);
        // Two admin clients with the same id would clash in JMX.
        config.computeIfPresent(AdminClientConfig.CLIENT_ID_CONFIG, (key, id) -> id + "-heartbeat");
        return config;
    }

    @Override
    public void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
    }
}
