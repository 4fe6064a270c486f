package dev.millrace.kafka;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.path.PathTemplate;
import dev.millrace.api.path.TimeRule;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.source.Upstream;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The settings of a Kafka sink. */
public record KafkaSink(Publication publication, Set<String> servers, int batchSize) implements Sink {
    private static final Setting<String> TOPIC = Setting.of(
                    "kafka.topic",
                    ValueType.TEXT.map(PathTemplate::check),
                    "The topic. It takes escapes while `allowTopicOverride` is on.")
            .formerly("topic")
            .byDefault("default-flume-topic");
    private static final Setting<Boolean> OVERRIDE =
            Setting.flag("allowTopicOverride", true, "Whether an event's topic header wins over `kafka.topic`.");
    private static final Setting<String> TOPIC_HEADER =
            Setting.text("topicHeader", "The name of that header.").byDefault("topic");
    private static final Setting<Boolean> FLUME_FORMAT = Setting.flag(
            "useFlumeEventFormat", false, "Whether each value is a Flume event in Avro, headers included.");
    private static final Setting<String> TIMESTAMP_HEADER =
            Setting.text("timestampHeader", "A header that gives the record's time.");
    private static final Setting<String> HEADER = Setting.text(
                    "header", "`header.NAME = KAFKA_NAME` copies a header to the record.")
            .with(Setting.Trait.FAMILY);
    private static final Setting<Integer> BATCH_SIZE = Setting.batchSize(
                    "flumeBatchSize", 100, "This sink's turn in a balancing group.")
            .formerly("batchSize");

    public static final ComponentType<Sink> TYPE = new ComponentType<>(
            Sink.class,
            List.of("kafka", "org.apache.flume.sink.kafka.KafkaSink"),
            "Writes to Kafka, at least once, with an idempotent producer. The header `key` is the record's key. Keys, copied headers and tombstones from a Kafka source are written unchanged. A record that Kafka refuses, as for its size, its time or a missing key, is a dead letter, and the others are written once.",
            List.of(
                    KafkaSettings.BOOTSTRAP,
                    TOPIC,
                    OVERRIDE,
                    TOPIC_HEADER,
                    FLUME_FORMAT,
                    Publication.PARTITION,
                    Publication.PARTITION_HEADER,
                    TIMESTAMP_HEADER,
                    HEADER,
                    BATCH_SIZE,
                    Publication.PRODUCER,
                    Publication.ACKS),
            KafkaSink::create);

    private static Sink create(Settings settings) {
        String topic = settings.get(TOPIC);
        if (!settings.get(OVERRIDE) || PathTemplate.literalLength(topic) == topic.length()) {
            settings.as(TOPIC, KafkaSettings.TOPIC);
        }
        Publication publication = new Publication(
                Publication.producerConfig(settings),
                topic,
                Optional.of(settings.get(TOPIC_HEADER)).filter(name -> settings.get(OVERRIDE)),
                settings.get(FLUME_FORMAT) ? Publication.Format.FLUME_EVENT : Publication.Format.BODY,
                settings.find(Publication.PARTITION),
                settings.find(Publication.PARTITION_HEADER),
                settings.find(TIMESTAMP_HEADER),
                settings.family(HEADER));
        return new KafkaSink(publication, KafkaSettings.servers(settings), settings.get(BATCH_SIZE));
    }

    @Override
    public Optional<String> loopsBack(Upstream source, Predicate<String> headerChangedOnTheWay) {
        if (Collections.disjoint(servers, source.servers())
                || publication.topicHeader().filter(headerChangedOnTheWay).isPresent()) {
            return Optional.empty();
        }
        if (publication.topicHeader().isPresent() && publication.topicHeader().equals(source.topicHeader())) {
            return Optional.of("the source's topic header wins over kafka.topic; set allowTopicOverride = false");
        }
        return source.topics().test(publication.topic())
                ? Optional.of("write to another kafka.topic")
                : Optional.empty();
    }

    @Override
    public SinkWriter open(SinkContext context) throws IOException {
        return publication.open(context);
    }

    @Override
    public Optional<String> probe() throws IOException {
        return publication.probe();
    }

    @Override
    public List<String> preview(Batch events, Context context) {
        PathTemplate topic = new PathTemplate(publication.topic(), TimeRule.local(), context.clock());
        return IntStream.range(0, events.size())
                .mapToObj(event -> {
                    topic.run(events, event);
                    return "topic "
                            + publication
                                    .topicHeader()
                                    .map(header -> events.header(header).text(event))
                                    .orElse(topic.text());
                })
                .distinct()
                .toList();
    }
}
