package dev.millrace.kafka;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.source.Polling;
import dev.millrace.api.source.Source;
import dev.millrace.kafka.client.KafkaSettings;
import dev.millrace.kafka.consumer.RecordMapping;
import dev.millrace.kafka.consumer.Subscription;
import dev.millrace.kafka.consumer.TopicSource;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The settings of a Kafka source. */
final class KafkaSource {
    private static final Setting<List<String>> TOPICS = Setting.of(
                    "kafka.topics", ValueType.COMMA_LIST, "The topics to read.")
            .formerly("topic");
    private static final Setting<Pattern> PATTERN =
            Setting.of("kafka.topics.regex", ValueType.REGEX, "Read every topic that matches, instead.");

    private static final Setting<Boolean> SET_TOPIC_HEADER =
            Setting.flag("setTopicHeader", true, "Whether events get their topic as a header.");

    private static final Setting<String> HEADER = Setting.text(
                    "header", "`header.NAME = KAFKA_NAME` copies a header of the record.")
            .with(Setting.Trait.FAMILY);

    static final ComponentType<Source> TYPE = new ComponentType<>(
            Source.class,
            List.of("kafka", "org.apache.flume.source.kafka.KafkaSource"),
            "Reads topics as a member of a consumer group. It can replay. Events get the headers `timestamp`, `topic`, `partition`, `offset` and `key`; a tombstone is an empty body.",
            List.of(
                    KafkaSettings.BOOTSTRAP,
                    TOPICS,
                    PATTERN,
                    KafkaSettings.GROUP,
                    KafkaSettings.CONSUMER,
                    KafkaSettings.FLUME_FORMAT,
                    SET_TOPIC_HEADER,
                    KafkaSettings.TOPIC_HEADER,
                    HEADER,
                    Setting.batchSize("batchSize", 1000, "Checked against the channels; batches size themselves."),
                    Setting.ignored("batchDurationMillis", "Records go on as soon as they come."),
                    KafkaSettings.ZOOKEEPER,
                    KafkaSettings.MIGRATE,
                    Polling.SLEEP_INCREMENT,
                    Polling.MAX_SLEEP),
            KafkaSource::create);

    private KafkaSource() {}

    private static Source create(Settings settings) {
        if (!settings.isSet(TOPICS) && !settings.isSet(PATTERN)) {
            throw settings.invalid(TOPICS, "or kafka.topics.regex is required");
        }
        List<String> topics = settings.find(TOPICS).orElse(List.of());
        // Flume ignores the list if there is a pattern.
        if (!settings.isSet(PATTERN) && !topics.stream().allMatch(KafkaSettings.TOPIC_NAME.asMatchPredicate())) {
            throw settings.invalid(
                    TOPICS, "write topic names with commas between them; a pattern belongs in kafka.topics.regex");
        }
        return new TopicSource(
                Subscription.of(settings, topics, settings.find(PATTERN), "latest"),
                new RecordMapping(
                        settings.get(KafkaSettings.FLUME_FORMAT),
                        true,
                        Optional.of(settings.get(KafkaSettings.TOPIC_HEADER))
                                .filter(name -> settings.get(SET_TOPIC_HEADER)),
                        settings.family(HEADER)));
    }
}
