package dev.millrace.kafka;

import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.api.source.Upstream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Topics as a source, as the Kafka source and the Kafka channel read them. */
public record TopicSource(Subscription subscription, RecordMapping mapping, Set<String> servers) implements Source {
    @Override
    public SourceReader open(SourceContext context) throws IOException {
        return new KafkaReader(subscription, mapping, context);
    }

    @Override
    public boolean canReplay() {
        return true;
    }

    @Override
    public Optional<Upstream> upstream() {
        return Optional.of(new Upstream(servers, subscription::reads, mapping.topicHeader()));
    }

    @Override
    public Optional<SourceReader> openToSample(SourceContext context, int wanted) throws IOException {
        return Optional.of(new KafkaSampler(subscription, mapping, context, wanted));
    }

    @Override
    public Optional<String> probe() throws IOException {
        return KafkaProbe.of(
                subscription.config(),
                subscription.pattern().isPresent() ? List.of() : subscription.topics(),
                org.apache.kafka.common.acl.AclOperation.READ);
    }
}
