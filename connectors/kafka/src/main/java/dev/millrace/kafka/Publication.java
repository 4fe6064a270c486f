package dev.millrace.kafka;

import dev.millrace.api.Context;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * Where events go in Kafka, and the producer's settings.
 *
 * @param topic with escapes if there is a {@code topicHeader}, which wins over it
 * @param copiedHeaders from the event's header to the record's
 */
public record Publication(
        Map<String, Object> config,
        String topic,
        Optional<String> topicHeader,
        Format format,
        Optional<Integer> partition,
        Optional<String> partitionHeader,
        Optional<String> timestampHeader,
        Map<String, String> copiedHeaders)
        implements Sink {
    /** What a record's value holds. */
    public enum Format {
        /** The body, or null for a tombstone. */
        BODY,
        /** A Flume event in Avro, or null for a tombstone. */
        FLUME_EVENT,
        /** A Flume event in Avro for a tombstone too, so that it comes out of a channel with its headers. */
        ALWAYS_FLUME_EVENT
    }

    public static final Setting<String> PRODUCER = KafkaSettings.passedOn("producer");
    public static final Setting<Integer> PARTITION = Setting.of(
            "defaultPartitionId",
            ValueType.integer(0, Integer.MAX_VALUE),
            "The partition of every record. By default the header `key` decides.");
    public static final Setting<String> PARTITION_HEADER =
            Setting.text("partitionIdHeader", "A header that names an event's partition.");
    public static final Setting<String> ACKS = Setting.ignored(
                    "kafka.producer.acks", "It is always `all`, so that nothing acknowledged is lost.")
            .formerly("requiredAcks");

    /** The settings of an idempotent producer that waits for all replicas. */
    public static Map<String, Object> producerConfig(Settings settings) {
        Map<String, Object> config = KafkaSettings.checked(settings, PRODUCER, ProducerConfig.configDef());
        if (settings.find(ACKS).filter(acks -> !acks.matches("all|-1")).isPresent()) {
            settings.warn(ACKS, "is raised to all, since less can lose events");
        }
        return withDefaults(config, settings.get(KafkaSettings.BOOTSTRAP));
    }

    /** The same, from settings in Kafka's own names. */
    public static Map<String, Object> withDefaults(Map<String, ?> own, String servers) {
        Map<String, Object> config = new HashMap<>(own);
        config.put(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, servers);
        config.put(ProducerConfig.ACKS_CONFIG, "all");
        config.putIfAbsent(ProducerConfig.BATCH_SIZE_CONFIG, 128 << 10);
        // If a partition refuses a producer's first request and takes its second, the first can never be written.
        config.putIfAbsent(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        config.putIfAbsent(ProducerConfig.MAX_BLOCK_MS_CONFIG, 10_000);
        config.putIfAbsent(ProducerConfig.ENABLE_METRICS_PUSH_CONFIG, false);
        return config;
    }

    public SinkWriter connect(Context context) throws IOException {
        return new KafkaWriter(this, context);
    }

    @Override
    public SinkWriter open(SinkContext context) throws IOException {
        return connect(context);
    }

    @Override
    public Optional<String> probe() throws IOException {
        return KafkaProbe.of(
                config,
                topic.contains("%") ? List.of() : List.of(topic),
                org.apache.kafka.common.acl.AclOperation.WRITE);
    }
}
