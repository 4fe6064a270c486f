package dev.millrace.kafka.consumer;

import dev.millrace.api.Context;
import dev.millrace.kafka.client.KafkaClients;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;

/**
 * A consumer that stays within its component's share of memory. A third is for the fetch responses that are being
 * read, a third for those on their way, and a third for the records of one poll.
 *
 * <p>Kafka limits a fetch by its compressed size and a poll by its number of records, so neither limits what a poll
 * decompresses. The deserializer does: it refuses a record once the poll is full. The consumer then returns the records
 * before that one, and offers it again at the next poll.
 */
final class BoundedConsumer {
    /** Larger polls are no faster. */
    private static final long MAX_POLL_BYTES = 32 << 20;

    /** About what the consumer's objects for one key or value weigh. */
    private static final int FIELD_OVERHEAD = 128;

    private static final byte[] NO_BUFFER = {};

    private final Context context;
    private final MeteringDeserializer meter = new MeteringDeserializer();
    private final Consumer<ByteBuffer, ByteBuffer> consumer;
    private final Runnable onMetadata;

    /**
     * Makes the consumer.
     *
     * @param leaders how many brokers it may fetch from at once
     * @param onMetadata runs, on any thread, whenever the consumer has updated its view of the cluster
     */
    BoundedConsumer(Map<String, Object> config, int leaders, Context context, Runnable onMetadata) throws IOException {
        this.context = context;
        this.onMetadata = onMetadata;
        Object wanted =
                config.getOrDefault(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, ConsumerConfig.DEFAULT_FETCH_MAX_BYTES);
        long allowed = context.memoryShare() / 3 / Math.max(1, leaders);
        Map<String, Object> bounded = new HashMap<>(config);
        bounded.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, (int)
                Math.min(allowed, Integer.parseInt(wanted.toString().trim())));
        consumer = KafkaClients.create(bounded, all -> new KafkaConsumer<>(all, meter, meter));
    }

    /** The consumer, for every call but {@code poll}. */
    Consumer<ByteBuffer, ByteBuffer> client() {
        return consumer;
    }

    ConsumerRecords<ByteBuffer, ByteBuffer> poll(Duration wait) {
        meter.room = Math.min(MAX_POLL_BYTES, context.memoryShare() / 3);
        meter.fields = 0;
        try {
            return consumer.poll(wait);
        } finally {
            meter.buffer = NO_BUFFER;
        }
    }

    /** Passes keys and values on unchanged, and counts their copies in a batch and the buffers that they point into. */
    private final class MeteringDeserializer implements Deserializer<ByteBuffer>, ClusterResourceListener {
        private long room;
        private int fields;
        private byte[] buffer = NO_BUFFER;

        @Override
        @SuppressWarnings("ByteBufferBackingArray") // The whole array is what stays in memory.
        public ByteBuffer deserialize(String topic, Headers headers, ByteBuffer data) {
            // The first record's key and value always pass, so that every poll makes progress.
            if (++fields > 2 && room <= 0) {
                throw new SerializationException("the poll is full");
            }
            room -= data.remaining() + FIELD_OVERHEAD;
            if (data.hasArray() && data.array() != buffer) {
                // A buffer counts once it is left, since uncompressed records share that of their whole fetch.
                room -= buffer.length;
                buffer = data.array();
            }
            return data;
        }

        @Override
        public ByteBuffer deserialize(String topic, byte[] data) {
            return ByteBuffer.wrap(data);
        }

        @Override
        public void onUpdate(ClusterResource cluster) {
            onMetadata.run();
        }
    }
}
