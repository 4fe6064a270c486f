package dev.millrace.kafka;

import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.Relay;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.channels.Limits;
import dev.millrace.channels.memory.MemoryChannel;
import dev.millrace.kafka.client.KafkaSettings;
import dev.millrace.kafka.consumer.RecordMapping;
import dev.millrace.kafka.consumer.Subscription;
import dev.millrace.kafka.consumer.TopicSource;
import dev.millrace.kafka.producer.ProducerSettings;
import dev.millrace.kafka.producer.TopicSink;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The Kafka channel. Sources put events into a memory channel that is drained to the topic, and a consumer of the topic
 * fills a second memory channel for the sinks.
 */
final class KafkaChannel {
    private static final Setting<String> TOPIC = Setting.of("kafka.topic", KafkaSettings.TOPIC, "The topic.")
            .formerly("topic")
            .byDefault("flume-channel");
    private static final Setting<Boolean> FLUME_FORMAT = Setting.flag(
            "parseAsFlumeEvent",
            true,
            "Whether each value is a Flume event in Avro. Else it is the body, and only the header `key` is kept.");
    private static final Setting<Boolean> SMALLEST = Setting.flag(
            "readSmallestOffset", true, "The old way to choose `auto.offset.reset`, whose default here is `earliest`.");
    private static final Limits LIMITS = new Limits(100_000, Integer.MAX_VALUE, Duration.ofSeconds(3));

    static final ComponentType<Channel> TYPE = new ComponentType<>(
            Channel.class,
            List.of("kafka", "org.apache.flume.channel.kafka.KafkaChannel"),
            "Holds events in a Kafka topic. It works without a source, or without a sink.",
            Stream.concat(
                            Stream.<Setting<?>>of(
                                    KafkaSettings.BOOTSTRAP,
                                    TOPIC,
                                    KafkaSettings.GROUP,
                                    FLUME_FORMAT,
                                    SMALLEST,
                                    KafkaSettings.CONSUMER,
                                    ProducerSettings.TRANSACTIONS,
                                    ProducerSettings.PRODUCER,
                                    ProducerSettings.PARTITION,
                                    ProducerSettings.PARTITION_HEADER,
                                    ProducerSettings.ACKS,
                                    KafkaSettings.ZOOKEEPER,
                                    KafkaSettings.MIGRATE),
                            Setting.ignored(
                                    "Batches size themselves.",
                                    List.of("kafka.pollTimeout", "capacity", "transactionCapacity")))
                    .toList(),
            KafkaChannel::create);

    private KafkaChannel() {}

    private static Channel create(Settings settings) {
        boolean flumeFormat = settings.get(FLUME_FORMAT);
        TopicSink writer = new TopicSink(
                ProducerSettings.of(settings, settings.get(TOPIC)),
                Optional.empty(),
                flumeFormat ? TopicSink.Format.ALWAYS_FLUME_EVENT : TopicSink.Format.BODY,
                settings.find(ProducerSettings.PARTITION_HEADER),
                Optional.empty(),
                Map.of(),
                1);
        Subscription subscription = Subscription.of(
                settings,
                List.of(settings.get(TOPIC)),
                Optional.empty(),
                settings.get(SMALLEST) ? "earliest" : "latest");
        RecordMapping mapping = new RecordMapping(flumeFormat, false, Optional.empty(), Map.of());
        Relay relay = new Relay(
                new MemoryChannel(LIMITS, 0, true, Optional.empty()), writer, new TopicSource(subscription, mapping));
        return new MemoryChannel(LIMITS, 0, false, Optional.of(relay));
    }
}
