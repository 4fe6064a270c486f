package dev.millrace.sources.kafka;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.api.source.Upstream;
import dev.millrace.sources.Polling;
import dev.millrace.wire.kafka.KafkaSettings;
import dev.millrace.wire.kafka.RecordMapping;
import dev.millrace.wire.kafka.Subscription;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The settings of a Kafka source. */
public final class KafkaSource implements Source {
    private static final Setting<List<String>> TOPICS = Setting.of(
                    "kafka.topics", ValueType.COMMA_LIST, "The topics to read.")
            .formerly("topic");
    private static final Setting<Pattern> PATTERN =
            Setting.of("kafka.topics.regex", ValueType.REGEX, "Read every topic that matches, instead.");
    private static final Setting<Boolean> FLUME_FORMAT = Setting.flag(
            "useFlumeEventFormat", false, "Whether each value is a Flume event in Avro, headers included.");
    private static final Setting<Boolean> SET_TOPIC_HEADER =
            Setting.flag("setTopicHeader", true, "Whether events get their topic as a header.");
    private static final Setting<String> TOPIC_HEADER =
            Setting.text("topicHeader", "The name of that header.").byDefault("topic");
    private static final Setting<String> HEADER = Setting.text(
                    "header", "`header.NAME = KAFKA_NAME` copies a header of the record.")
            .with(Setting.Trait.FAMILY);

    public static final ComponentType<Source> TYPE = new ComponentType<>(
            Source.class,
            List.of("kafka", "org.apache.flume.source.kafka.KafkaSource"),
            "Reads topics as a member of a consumer group. It can replay. Events get the headers `timestamp`, `topic`, `partition`, `offset` and `key`; a tombstone is an empty body.",
            List.of(
                    KafkaSettings.BOOTSTRAP,
                    TOPICS,
                    PATTERN,
                    KafkaSettings.GROUP,
                    KafkaSettings.CONSUMER,
                    FLUME_FORMAT,
                    SET_TOPIC_HEADER,
                    TOPIC_HEADER,
                    HEADER,
                    Setting.batchSize("batchSize", 1000, "Checked against the channels; batches size themselves."),
                    Setting.ignored("batchDurationMillis", "Records go on as soon as they come."),
                    KafkaSettings.ZOOKEEPER,
                    KafkaSettings.MIGRATE,
                    Polling.SLEEP_INCREMENT,
                    Polling.MAX_SLEEP),
            KafkaSource::new);

    private final Subscription subscription;
    private final RecordMapping mapping;
    private final Set<String> servers;

    private KafkaSource(Settings settings) {
        if (!settings.isSet(TOPICS) && !settings.isSet(PATTERN)) {
            throw settings.invalid(TOPICS, "or kafka.topics.regex is required");
        }
        subscription =
                Subscription.of(settings, settings.find(TOPICS).orElse(List.of()), settings.find(PATTERN), "latest");
        servers = KafkaSettings.servers(settings);
        mapping = new RecordMapping(
                settings.get(FLUME_FORMAT),
                true,
                Optional.of(settings.get(TOPIC_HEADER)).filter(name -> settings.get(SET_TOPIC_HEADER)),
                settings.family(HEADER));
    }

    @Override
    public SourceReader open(SourceContext context) throws IOException {
        return subscription.open(mapping, context);
    }

    @Override
    public Optional<Upstream> upstream() {
        return Optional.of(new Upstream(servers, subscription::reads, mapping.topicHeader()));
    }
}
