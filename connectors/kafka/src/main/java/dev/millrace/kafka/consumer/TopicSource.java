package dev.millrace.kafka.consumer;

import dev.millrace.api.Span;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.api.source.Upstream;
import dev.millrace.api.takeover.SharedSource;
import dev.millrace.kafka.client.KafkaClients;
import dev.millrace.kafka.client.KafkaProbe;
import dev.millrace.kafka.client.KafkaSettings;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.acl.AclOperation;

/** Topics as a source, as the Kafka source and the Kafka channel read them. */
public record TopicSource(Subscription subscription, RecordMapping mapping) implements Source, SharedSource {
    @Override
    public SourceReader open(SourceContext context) throws IOException {
        return new KafkaReader(subscription, mapping, context);
    }

    @Override
    public boolean canReplay() {
        return true;
    }

    @Override
    public Optional<SharedSource> shared() {
        return Optional.of(this);
    }

    @Override
    public String group() {
        return subscription.group();
    }

    @Override
    public boolean recognizes(Span span) {
        return StreamId.ofName(span.stream()).isPresent() && Checkpoint.isOfGroup(group(), span.stream(), span.note());
    }

    @Override
    public Claims claims() {
        return new GroupClaims(subscription);
    }

    @Override
    public Optional<Upstream> upstream() {
        return Optional.of(
                new Upstream(KafkaSettings.servers(subscription.config()), subscription::reads, mapping.topicHeader()));
    }

    @Override
    public Optional<SourceReader> openToSample(SourceContext context, int wanted) throws IOException {
        try {
            return Optional.of(new KafkaSampler(subscription, mapping, context, wanted));
        } catch (KafkaException e) {
            throw KafkaClients.failure(e);
        }
    }

    @Override
    public Optional<String> probe() throws IOException {
        return KafkaProbe.of(
                subscription.config(),
                subscription.pattern().isPresent() ? List.of() : subscription.topics(),
                AclOperation.READ);
    }

    /** Each owner of a partition has a stream of its own, but all of one lineage read the same log. */
    @Override
    public String originOf(Span span) {
        return StreamId.ofName(span.stream())
                .map(id -> StreamId.partitionOf(span.stream()) + "@" + id.lineage())
                .orElse(span.stream());
    }
}
