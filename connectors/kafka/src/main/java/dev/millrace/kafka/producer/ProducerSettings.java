package dev.millrace.kafka.producer;

import static org.apache.kafka.clients.CommonClientConfigs.SECURITY_PROTOCOL_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.ACKS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.BATCH_SIZE_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.BOOTSTRAP_SERVERS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.BUFFER_MEMORY_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.ENABLE_METRICS_PUSH_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.MAX_BLOCK_MS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION;
import static org.apache.kafka.clients.producer.ProducerConfig.MAX_REQUEST_SIZE_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.RETRIES_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.TRANSACTIONAL_ID_CONFIG;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.kafka.client.KafkaSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * The settings of an idempotent producer that waits for all in-sync replicas.
 *
 * @param config the producer's settings, by Kafka's own names
 * @param topic the configured topic. In a sink with a topic header it may contain escapes.
 * @param partition the partition of the records that name none; if it is empty, Kafka's partitioner chooses
 * @param transactionalId the user's own, which {@code config} lacks
 * @param fences shared by the producers that are created from these settings, one after another
 */
public record ProducerSettings(
        Map<String, Object> config,
        String topic,
        Optional<Integer> partition,
        TransactionMode mode,
        Optional<String> transactionalId,
        FenceCounter fences) {
    /** A dead producer's open transaction holds readers up for this long. A live one takes well under a second. */
    private static final Duration TRANSACTION_TIMEOUT = Duration.ofSeconds(30);

    private static final Duration MIN_CALL_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration MAX_CALL_TIMEOUT = Duration.ofMinutes(2);

    public static final Setting<TransactionMode> TRANSACTIONS = TransactionMode.setting("kafka.transactions");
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

    /** Reads the keys that the sink and the channel have in common. */
    public static ProducerSettings of(Settings settings, String topic) {
        Map<String, Object> config = KafkaSettings.checked(settings, PRODUCER, ProducerConfig.configDef());
        if (settings.find(ACKS).filter(acks -> !acks.matches("all|-1")).isPresent()) {
            settings.warn(ACKS, "is raised to all, since less can lose events");
        }
        return of(
                        config,
                        settings.get(KafkaSettings.BOOTSTRAP),
                        topic,
                        settings.find(PARTITION),
                        settings.get(TRANSACTIONS))
                .checked(settings, TRANSACTIONS);
    }

    /** Reports it as an error or a warning if the producer's settings rule out the transactions that a setting asks for. */
    public ProducerSettings checked(Settings settings, Setting<TransactionMode> setting) {
        conflict().ifPresent(reason -> {
            if (mode == TransactionMode.REQUIRED) {
                throw settings.invalid(setting, reason);
            }
            settings.warn(setting, "has no effect, and events may repeat, since " + reason);
        });
        return this;
    }

    /** Adds Millrace's defaults to the user's own settings of the producer. */
    public static ProducerSettings of(
            Map<String, ?> own, String servers, String topic, Optional<Integer> partition, TransactionMode mode) {
        Map<String, Object> config = new HashMap<>(own);
        config.put(BOOTSTRAP_SERVERS_CONFIG, servers);
        config.put(ACKS_CONFIG, "all");
        config.putIfAbsent(BATCH_SIZE_CONFIG, 128 << 10);
        // If a partition refuses a producer's first request and takes its second, the first can never be written.
        config.putIfAbsent(MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        config.putIfAbsent(MAX_BLOCK_MS_CONFIG, 10_000);
        config.putIfAbsent(ENABLE_METRICS_PUSH_CONFIG, false);
        Optional<String> id = Optional.ofNullable(config.remove(TRANSACTIONAL_ID_CONFIG))
                .map(value -> value.toString().trim());
        return new ProducerSettings(config, topic, partition, mode, id, new FenceCounter());
    }

    /** Says which of the user's settings rules out transactions, unless they are off anyway. */
    Optional<String> conflict() {
        return Stream.of(Map.entry(ENABLE_IDEMPOTENCE_CONFIG, "false"), Map.entry(RETRIES_CONFIG, "0"))
                .filter(entry -> mode != TransactionMode.OFF
                        && KafkaSettings.text(config, entry.getKey()).equalsIgnoreCase(entry.getValue()))
                .findFirst()
                .map(entry -> "the producer's " + entry + " rules out transactions; remove it");
    }

    /** Whether the settings ask for transactions and allow them. The cluster may still refuse. */
    boolean isTransactional() {
        return mode != TransactionMode.OFF && conflict().isEmpty();
    }

    RecordLocation location(String owner) {
        return new RecordLocation(owner, transactionalId);
    }

    String servers() {
        return KafkaSettings.text(config, BOOTSTRAP_SERVERS_CONFIG);
    }

    boolean isPlaintext() {
        return !config.containsKey(SECURITY_PROTOCOL_CONFIG)
                || KafkaSettings.text(config, SECURITY_PROTOCOL_CONFIG).equalsIgnoreCase("PLAINTEXT");
    }

    /** How long a call to a coordinator may take. It follows {@code max.block.ms}, which some users set to almost nothing. */
    Duration callTimeout() {
        long millis = Long.parseLong(KafkaSettings.text(config, MAX_BLOCK_MS_CONFIG));
        return Duration.ofMillis(Math.max(MIN_CALL_TIMEOUT.toMillis(), Math.min(millis, MAX_CALL_TIMEOUT.toMillis())));
    }

    /** A transaction must outlast one wait for a topic that does not exist. */
    int defaultTransactionTimeoutMillis() {
        return (int) Math.max(TRANSACTION_TIMEOUT.toMillis(), 2 * callTimeout().toMillis());
    }

    /**
     * Returns the config with the default buffer lowered to a share of memory, but not so far that a record would not
     * fit.
     */
    Map<String, Object> configWithin(long share) {
        Map<String, Object> parsed = ProducerConfig.configDef().defaultValues();
        parsed.putAll(config);
        ToLongFunction<String> bytes = key -> Long.parseLong(KafkaSettings.text(parsed, key));
        long least = 4 * Math.max(bytes.applyAsLong(MAX_REQUEST_SIZE_CONFIG), bytes.applyAsLong(BATCH_SIZE_CONFIG));
        Map<String, Object> bounded = new HashMap<>(config);
        bounded.putIfAbsent(
                BUFFER_MEMORY_CONFIG, Math.min(bytes.applyAsLong(BUFFER_MEMORY_CONFIG), Math.max(share, least)));
        return bounded;
    }
}
