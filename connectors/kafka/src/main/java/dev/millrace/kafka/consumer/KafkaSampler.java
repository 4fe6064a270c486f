package dev.millrace.kafka.consumer;

import dev.millrace.api.Probe;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/** Reads the newest records of each partition, outside any group. */
final class KafkaSampler implements SourceReader {
    private final BoundedConsumer fetcher;
    private final Consumer<ByteBuffer, ByteBuffer> consumer;
    private final RecordMapping mapping;
    private final SourceContext context;

    KafkaSampler(Subscription subscription, RecordMapping mapping, SourceContext context, int wanted)
            throws IOException {
        Map<String, Object> config = new HashMap<>(subscription.config());
        config.keySet().removeIf(key -> key.startsWith("group."));
        config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        List<TopicPartition> partitions;
        int leaders;
        try (Brokers brokers = new Brokers(config, Probe.TIMEOUT)) {
            partitions = Brokers.partitionsOf(subscription.describe(brokers));
            leaders = brokers.maxLeaders(partitions.size());
        }
        if (partitions.isEmpty()) {
            throw new IOException("Kafka has none of the source's topics");
        }
        fetcher = new BoundedConsumer(config, leaders, context, () -> {});
        consumer = fetcher.client();
        this.mapping = mapping;
        this.context = context;
        consumer.assign(partitions);
        Map<TopicPartition, Long> firsts = consumer.beginningOffsets(partitions, Probe.TIMEOUT);
        consumer.endOffsets(partitions, Probe.TIMEOUT)
                .forEach((id, end) -> consumer.seek(id, Math.max(firsts.getOrDefault(id, 0L), end - wanted)));
    }

    @Override
    public boolean poll() throws IOException {
        ConsumerRecords<ByteBuffer, ByteBuffer> records = fetcher.poll(Duration.ofMillis(100));
        Claim none = Claim.first(
                StreamId.ofNewLineage("", TopicIdentity.UNKNOWN), TopicIdentity.UNKNOWN, 0, Owners.first(""));
        for (TopicPartition id : records.partitions()) {
            mapping.put(PartitionStream.begin(id, "", none, Optional.empty()), records.records(id), context);
        }
        return true;
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
