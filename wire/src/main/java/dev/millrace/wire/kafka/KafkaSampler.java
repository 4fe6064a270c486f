package dev.millrace.wire.kafka;

import dev.millrace.api.Probe;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/** Reads the newest records of each partition, outside any group. */
final class KafkaSampler implements SourceReader {
    private final Consumer<ByteBuffer, ByteBuffer> consumer;
    private final RecordBatches batches;

    KafkaSampler(Subscription subscription, RecordMapping mapping, SourceContext context, int wanted)
            throws IOException {
        Map<String, Object> config = new HashMap<>(subscription.config());
        config.keySet().removeIf(key -> key.startsWith("group."));
        config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        consumer = KafkaSettings.connect(
                config, all -> new KafkaConsumer<>(all, new ByteBufferDeserializer(), new ByteBufferDeserializer()));
        batches = new RecordBatches(mapping, context);
        List<TopicPartition> partitions = consumer.listTopics(Probe.PATIENCE).values().stream()
                .flatMap(List::stream)
                .filter(info -> subscription.reads(info.topic()))
                .map(info -> new TopicPartition(info.topic(), info.partition()))
                .toList();
        if (partitions.isEmpty()) {
            close();
            throw new IOException("Kafka has none of the source's topics");
        }
        consumer.assign(partitions);
        Map<TopicPartition, Long> firsts = consumer.beginningOffsets(partitions, Probe.PATIENCE);
        consumer.endOffsets(partitions, Probe.PATIENCE)
                .forEach((id, end) -> consumer.seek(id, Math.max(firsts.getOrDefault(id, 0L), end - wanted)));
    }

    @Override
    public boolean poll() throws IOException {
        ConsumerRecords<ByteBuffer, ByteBuffer> records = consumer.poll(Duration.ofMillis(100));
        for (TopicPartition id : records.partitions()) {
            batches.put(Partition.newEpoch(id, "", 0), records.records(id));
        }
        return true;
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
