package dev.millrace.kafka.producer;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.path.PathTemplate;
import dev.millrace.api.path.TimeRule;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.source.Upstream;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Predecessor;
import dev.millrace.api.takeover.RecordScope;
import dev.millrace.kafka.client.KafkaProbe;
import dev.millrace.kafka.client.KafkaSettings;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.common.acl.AclOperation;

/**
 * Kafka as a sink, which both the Kafka sink and the Kafka channel write to.
 *
 * @param topicHeader a header that overrides the configured topic
 * @param copiedHeaders maps the name of an event's header to the name of the record's header
 */
public record TopicSink(
        ProducerSettings producer,
        Optional<String> topicHeader,
        Format format,
        Optional<String> partitionHeader,
        Optional<String> timestampHeader,
        Map<String, String> copiedHeaders,
        int batchSize)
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

    @Override
    public SinkWriter open(SinkContext context) throws IOException {
        return EventWriter.open(this, context);
    }

    @Override
    public boolean isExactlyOnce() {
        return producer.isTransactional();
    }

    @Override
    public Optional<String> recordLocation(RecordScope scope) {
        return producer.isTransactional()
                ? Optional.of(producer.location(scope.owner()).encode())
                : Optional.empty();
    }

    @Override
    public Optional<Degradation> probeRecords(RecordScope scope) throws IOException {
        try {
            SinkTransactions.probe(producer, scope.owner());
            return Optional.empty();
        } catch (RefusedException e) {
            return Optional.of(new Degradation(producer.mode().fallBack(e), false));
        }
    }

    @Override
    public List<Delivery> audit(RecordScope scope, List<Predecessor> predecessors) throws IOException {
        return SinkTransactions.audit(producer, scope.channel(), predecessors);
    }

    @Override
    public Optional<String> probe() throws IOException {
        String topic = producer.topic();
        return KafkaProbe.of(producer.config(), topic.contains("%") ? List.of() : List.of(topic), AclOperation.WRITE);
    }

    @Override
    public Optional<String> loopsBack(Upstream source, Predicate<String> headerChangedOnTheWay) {
        if (Collections.disjoint(KafkaSettings.servers(producer.config()), source.servers())
                || topicHeader.filter(headerChangedOnTheWay).isPresent()) {
            return Optional.empty();
        }
        if (topicHeader.isPresent() && topicHeader.equals(source.topicHeader())) {
            return Optional.of("the source's topic header wins over kafka.topic; set allowTopicOverride = false");
        }
        return source.topics().test(producer.topic()) ? Optional.of("write to another kafka.topic") : Optional.empty();
    }

    @Override
    public List<String> preview(Batch events, Context context) {
        PathTemplate topic = new PathTemplate(producer.topic(), TimeRule.local(), context.clock());
        return IntStream.range(0, events.size())
                .mapToObj(event -> {
                    topic.run(events, event);
                    return "topic "
                            + topicHeader
                                    .map(header -> events.header(header).text(event))
                                    .orElse(topic.text());
                })
                .distinct()
                .toList();
    }
}
