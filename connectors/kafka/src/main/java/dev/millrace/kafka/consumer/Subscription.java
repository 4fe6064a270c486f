package dev.millrace.kafka.consumer;

import dev.millrace.api.Context;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.Spelling;
import dev.millrace.kafka.client.KafkaSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.IsolationLevel;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The topics to read, and the consumer's settings.
 *
 * @param reset the user's {@code auto.offset.reset}, which is applied by hand and only at a group's first start
 */
public record Subscription(List<String> topics, Optional<Pattern> pattern, Map<String, Object> config, String reset) {
    private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);
    private static final int RECORDS_PER_POLL = 10_000;

    /** New partitions and topics are noticed this soon. Kafka's default is five minutes. */
    private static final int METADATA_AGE_MILLIS = 30_000;

    /** The partitions of a lost member wait this long. Kafka's default is 45 s, and brokers accept 6 s or more. */
    private static final int SESSION_MILLIS = 15_000;

    /** Kafka advises that a session last for this many heartbeats. */
    private static final int HEARTBEATS_PER_SESSION = 3;

    public static Subscription of(
            Settings settings, List<String> topics, Optional<Pattern> pattern, String defaultReset) {
        Map<String, Object> config =
                KafkaSettings.checked(settings, KafkaSettings.CONSUMER, ConsumerConfig.configDef());
        config.put(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG, settings.get(KafkaSettings.BOOTSTRAP));
        config.put(ConsumerConfig.GROUP_ID_CONFIG, settings.get(KafkaSettings.GROUP));
        config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        config.putIfAbsent(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, RECORDS_PER_POLL);
        config.putIfAbsent(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1); // The kernel sizes it better than a fixed 64 KiB.
        config.putIfAbsent(ConsumerConfig.ENABLE_METRICS_PUSH_CONFIG, false);
        config.putIfAbsent(ConsumerConfig.ISOLATION_LEVEL_CONFIG, IsolationLevel.READ_COMMITTED.toString());
        config.putIfAbsent(ConsumerConfig.METADATA_MAX_AGE_CONFIG, METADATA_AGE_MILLIS);
        Object reset = config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        return new Subscription(
                topics, pattern, config, Objects.toString(reset, defaultReset).trim());
    }

    /**
     * Returns the config of a static group member, so that a restarted agent regains its partitions without waiting for
     * the session timeout.
     */
    Map<String, Object> memberConfig(Context context) {
        Map<String, Object> own = new HashMap<>(config);
        if (!KafkaSettings.usesConsumerProtocol(config)) {
            own.putIfAbsent(
                    ConsumerConfig.GROUP_INSTANCE_ID_CONFIG,
                    "millrace-" + context.agentId() + "-"
                            + Integer.toHexString(context.name().hashCode()));
            int heartbeat = Integer.parseInt(config.getOrDefault(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 0)
                    .toString()
                    .trim());
            own.putIfAbsent(
                    ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG,
                    Math.max(SESSION_MILLIS, HEARTBEATS_PER_SESSION * heartbeat));
        }
        return own;
    }

    String group() {
        return KafkaSettings.text(config, ConsumerConfig.GROUP_ID_CONFIG);
    }

    IsolationLevel isolation() {
        return IsolationLevel.valueOf(KafkaSettings.text(config, ConsumerConfig.ISOLATION_LEVEL_CONFIG)
                .toUpperCase(Locale.ROOT));
    }

    /** The subscribed topics that exist now. */
    Map<String, Brokers.Topic> describe(Brokers brokers) {
        return brokers.describe(
                pattern.isPresent()
                        ? brokers.topicNames().stream().filter(this::reads).toList()
                        : topics);
    }

    /**
     * Warns of each listed topic that does not exist. Subscribing makes most brokers create it, after which nothing else would
     * reveal a misspelt name.
     */
    void warnOfMissing(Set<String> existing, Brokers brokers, Context context) {
        for (String topic : topics) {
            if (pattern.isEmpty() && !existing.contains(topic)) {
                LOG.warn(
                        "Source {} is to read the topic {}, which does not exist yet{}",
                        context.name(),
                        topic,
                        Spelling.hint(topic, brokers.topicNames()));
            }
        }
    }

    void subscribe(Consumer<?, ?> consumer, ConsumerRebalanceListener listener) {
        if (pattern.isPresent()) {
            consumer.subscribe(pattern.get(), listener);
        } else {
            consumer.subscribe(topics, listener);
        }
    }

    boolean reads(String topic) {
        return pattern.map(regex -> regex.matcher(topic).matches()).orElse(topics.contains(topic));
    }
}
