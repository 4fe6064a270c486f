package dev.millrace.wire.kafka;

import dev.millrace.api.Context;
import dev.millrace.api.config.Settings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/**
 * What to read, and the consumer's settings.
 *
 * @param reset the user's {@code auto.offset.reset}, which is applied by hand and only where a group has no offset
 */
public record Subscription(List<String> topics, Optional<Pattern> pattern, Map<String, Object> config, String reset) {
    private static final int RECORDS_PER_POLL = 10_000;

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
        Object reset = config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        return new Subscription(topics, pattern, config, reset == null ? defaultReset : reset.toString());
    }

    /** Joins as a static member, so that a restart takes its own place again without waiting for a timeout. */
    Consumer<ByteBuffer, ByteBuffer> connect(Context context) throws IOException {
        Map<String, Object> own = new HashMap<>(config);
        if (!"consumer".equalsIgnoreCase(String.valueOf(own.get(ConsumerConfig.GROUP_PROTOCOL_CONFIG)))) {
            own.putIfAbsent(
                    ConsumerConfig.GROUP_INSTANCE_ID_CONFIG,
                    "millrace-" + context.agentId() + "-"
                            + Integer.toHexString(context.name().hashCode()));
        }
        return KafkaSettings.connect(
                own, all -> new KafkaConsumer<>(all, new ByteBufferDeserializer(), new ByteBufferDeserializer()));
    }

    void subscribe(Consumer<?, ?> consumer, ConsumerRebalanceListener listener) {
        if (pattern.isPresent()) {
            consumer.subscribe(pattern.get(), listener);
        } else {
            consumer.subscribe(topics, listener);
        }
    }

    public boolean reads(String topic) {
        return pattern.map(regex -> regex.matcher(topic).matches()).orElse(topics.contains(topic));
    }
}
