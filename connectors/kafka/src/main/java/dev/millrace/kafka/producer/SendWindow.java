package dev.millrace.kafka.producer;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Utils;

/** Limits what is sent between two flushes to one producer batch for each partition whose order matters. */
final class SendWindow {
    /** The most that Kafka's format adds to a record. */
    private static final int RECORD_OVERHEAD = 21;

    /** The share of a batch that is used. The rest allows for its header, and for the producer's guess at compression. */
    private static final double FILL = 0.85;

    private static final int ANY_PARTITION = -1;

    private static final class Usage {
        final int[] byPartition;
        int fullest;

        /** The bytes of records that the producer may put in any partition. They have no order among themselves. */
        long unplaced;

        Usage(int partitions) {
            byPartition = new int[partitions];
        }
    }

    private final int limit;
    private final boolean hasOwnPartitioner;
    private final boolean ignoresKeys;
    private final Map<TopicState, Usage> usages = new HashMap<>();

    SendWindow(ProducerConfig config) {
        limit = (int) (FILL * config.getInt(ProducerConfig.BATCH_SIZE_CONFIG));
        hasOwnPartitioner = config.getClass(ProducerConfig.PARTITIONER_CLASS_CONFIG) != null;
        ignoresKeys = config.getBoolean(ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG);
    }

    boolean isEmpty() {
        return usages.isEmpty();
    }

    /** Counts a record, and returns whether it fits in the window. The first record of a topic always fits. */
    boolean add(TopicState topic, ProducerRecord<byte[], byte[]> record, int size) {
        Usage usage = usages.get(topic);
        boolean isFirst = usage == null;
        if (usage == null) {
            usage = new Usage(topic.partitions());
            usages.put(topic, usage);
        }
        int partition = partition(topic, record);
        if (partition == ANY_PARTITION) {
            usage.unplaced += size + RECORD_OVERHEAD;
        } else {
            usage.byPartition[partition] += size + RECORD_OVERHEAD;
            usage.fullest = Math.max(usage.fullest, usage.byPartition[partition]);
        }
        return isFirst || usage.fullest == 0 || usage.fullest + usage.unplaced <= limit;
    }

    /** The choice of a user's partitioner is unknown, so all its records count as one partition's. */
    private int partition(TopicState topic, ProducerRecord<byte[], byte[]> record) {
        if (hasOwnPartitioner || topic.partitions() == 1) {
            return 0;
        }
        if (record.partition() != null) {
            return record.partition();
        }
        return record.key() == null || ignoresKeys
                ? ANY_PARTITION
                : Utils.toPositive(Utils.murmur2(record.key())) % topic.partitions();
    }

    void clear() {
        usages.clear();
    }
}
