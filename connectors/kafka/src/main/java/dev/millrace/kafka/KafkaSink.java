package dev.millrace.kafka;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.path.PathTemplate;
import dev.millrace.api.sink.Sink;
import dev.millrace.kafka.client.KafkaSettings;
import dev.millrace.kafka.producer.ProducerSettings;
import dev.millrace.kafka.producer.TopicSink;
import java.util.List;
import java.util.Optional;

/** The settings of a Kafka sink. */
final class KafkaSink {
    private static final Setting<String> TOPIC = Setting.of(
                    "kafka.topic",
                    ValueType.TEXT.map(PathTemplate::check),
                    "The topic. It takes escapes while `allowTopicOverride` is on.")
            .formerly("topic")
            .byDefault("default-flume-topic");
    private static final Setting<Boolean> OVERRIDE =
            Setting.flag("allowTopicOverride", true, "Whether an event's topic header wins over `kafka.topic`.");

    private static final Setting<String> TIMESTAMP_HEADER =
            Setting.text("timestampHeader", "A header that gives the record's time.");
    private static final Setting<String> HEADER = Setting.text(
                    "header", "`header.NAME = KAFKA_NAME` copies a header to the record.")
            .with(Setting.Trait.FAMILY);
    private static final Setting<Integer> BATCH_SIZE = Setting.batchSize(
                    "flumeBatchSize", 100, "This sink's turn in a balancing group.")
            .formerly("batchSize");

    static final ComponentType<Sink> TYPE = new ComponentType<>(
            Sink.class,
            List.of("kafka", "org.apache.flume.sink.kafka.KafkaSink"),
            "Writes to Kafka in transactions, so that a `read_committed` reader sees each event once. The header `key` is the record's key. Keys, copied headers and tombstones from a Kafka source are written unchanged. A record that Kafka refuses, as for its size, its time or a missing key, is a dead letter, and the others are written once.",
            List.of(
                    KafkaSettings.BOOTSTRAP,
                    TOPIC,
                    OVERRIDE,
                    KafkaSettings.TOPIC_HEADER,
                    KafkaSettings.FLUME_FORMAT,
                    ProducerSettings.PARTITION,
                    ProducerSettings.PARTITION_HEADER,
                    TIMESTAMP_HEADER,
                    HEADER,
                    BATCH_SIZE,
                    ProducerSettings.TRANSACTIONS,
                    ProducerSettings.PRODUCER,
                    ProducerSettings.ACKS),
            KafkaSink::create);

    private KafkaSink() {}

    private static Sink create(Settings settings) {
        String topic = settings.get(TOPIC);
        if (!settings.get(OVERRIDE) || PathTemplate.literalLength(topic) == topic.length()) {
            settings.as(TOPIC, KafkaSettings.TOPIC);
        }
        return new TopicSink(
                ProducerSettings.of(settings, topic),
                Optional.of(settings.get(KafkaSettings.TOPIC_HEADER)).filter(name -> settings.get(OVERRIDE)),
                settings.get(KafkaSettings.FLUME_FORMAT) ? TopicSink.Format.FLUME_EVENT : TopicSink.Format.BODY,
                settings.find(ProducerSettings.PARTITION_HEADER),
                settings.find(TIMESTAMP_HEADER),
                settings.family(HEADER),
                settings.get(BATCH_SIZE));
    }
}
