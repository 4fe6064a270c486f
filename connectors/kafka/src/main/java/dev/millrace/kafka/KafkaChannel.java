package dev.millrace.kafka;

import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.Relay;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.channels.Limits;
import dev.millrace.channels.memory.MemoryChannel;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A topic as a channel: a Kafka writer and a Kafka reader, each with a memory channel beside it. */
public final class KafkaChannel {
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

    public static final ComponentType<Channel> TYPE = new ComponentType<>(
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
                                    Publication.PRODUCER,
                                    Publication.PARTITION,
                                    Publication.PARTITION_HEADER,
                                    Publication.ACKS,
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
        Publication publication = new Publication(
                Publication.producerConfig(settings),
                settings.get(TOPIC),
                Optional.empty(),
                flumeFormat ? Publication.Format.ALWAYS_FLUME_EVENT : Publication.Format.BODY,
                settings.find(Publication.PARTITION),
                settings.find(Publication.PARTITION_HEADER),
                Optional.empty(),
                Map.of());
        Subscription subscription = Subscription.of(
                settings,
                List.of(settings.get(TOPIC)),
                Optional.empty(),
                settings.get(SMALLEST) ? "earliest" : "latest");
        RecordMapping mapping = new RecordMapping(flumeFormat, false, Optional.empty(), Map.of());
        Relay relay = new Relay(
                new MemoryChannel(LIMITS, 0, true, Optional.empty()),
                publication,
                new TopicSource(subscription, mapping, KafkaSettings.servers(settings)));
        return new MemoryChannel(LIMITS, 0, false, Optional.of(relay));
    }
}
