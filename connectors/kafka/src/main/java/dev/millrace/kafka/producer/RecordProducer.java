package dev.millrace.kafka.producer;

import dev.millrace.api.Deadline;
import dev.millrace.api.TimedCalls;
import dev.millrace.kafka.client.KafkaClients;
import dev.millrace.kafka.client.KafkaSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * The one way to write to Kafka. It writes each record that Kafka accepts once, and rejects the others. One thread
 * makes all calls, and after an exception it must close the producer.
 *
 * <p>A broker that refuses one record writes nothing of its batch. Where the broker names the records at fault, the
 * producer gives each of them an exception of its own, and tells the others that they were in a bad batch. Those others
 * are sent again. Where it names none, all share one exception, and halves are sent until the culprit is alone.
 *
 * <p>The producer goes on with a partition's next batch after a refusal, which would overtake the records that are sent
 * again. So from a record that {@linkplain TopicState#mayRefuse may be refused} until the next flush, a {@link SendWindow}
 * allows each partition only one batch. Other records are not held back. Order can still change if {@code batch.size} is
 * over the topic's limit, since the producer then splits that one batch.
 */
public final class RecordProducer implements AutoCloseable {
    private static final Duration TOPIC_CACHE_LIFE = Duration.ofMinutes(1);

    /**
     * This is longer than the default {@code delivery.timeout.ms}, so the producer normally reports a failure first.
     */
    private static final Duration FLUSH_LIMIT = Duration.ofMinutes(3);

    /** This is longer than the time between two commits, so a batch is sent only when it is full or is flushed. */
    private static final int LINGER_MILLIS = 5000;

    /** The producer has no class for this exception, so only its message tells it from a failure of unknown outcome. */
    private static final String IN_BAD_BATCH = "Failed to append record because it was part of a batch";

    /** The most that Kafka's format adds to a header. */
    private static final int HEADER_OVERHEAD = 10;

    /** A record to send. It is built anew for each attempt, so that no copy of its bytes is kept between attempts. */
    public interface PendingRecord {
        ProducerRecord<byte[], byte[]> build(String topic, @Nullable Integer partition);

        /** Reports that Kafka will never accept this record. It is called during a send or a flush, on the caller's thread. */
        void reject(String reason);
    }

    /** A record that is known not to have been written. */
    private record Unwritten(
            long sequence,
            PendingRecord pending,
            TopicState topic,
            @Nullable Integer partition,
            Exception cause) {}

    private final ProducerSettings settings;
    private final Producer<byte[], byte[]> producer;
    private final SendWindow window;
    private final TimedCalls calls = new TimedCalls("Kafka", FLUSH_LIMIT);
    private final Queue<Unwritten> unwritten = new ConcurrentLinkedQueue<>();
    private final AtomicReference<Exception> failure = new AtomicReference<>();

    /** The topics in use. One that a record named and that cannot be written has no partitions. */
    private final Map<String, TopicState> topics = new HashMap<>();

    private Deadline topicsExpiry = Deadline.in(TOPIC_CACHE_LIFE);
    private long sent;
    private long flushed;

    /** Creates a producer whose buffer takes about {@code memoryShare} bytes at most. */
    public RecordProducer(ProducerSettings settings, long memoryShare) throws IOException {
        this.settings = settings;
        Map<String, Object> config = settings.configWithin(memoryShare);
        config.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        config.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        ProducerConfig parsed = KafkaClients.create(config, ProducerConfig::new);
        // The producer demands that lingering and one request fit into the time for a delivery.
        int spare = parsed.getInt(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG)
                - parsed.getInt(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG);
        config.put(ProducerConfig.LINGER_MS_CONFIG, spare < 0 ? LINGER_MILLIS : Math.min(LINGER_MILLIS, spare));
        window = new SendWindow(parsed);
        producer = KafkaClients.create(config, KafkaProducer<byte[], byte[]>::new);
    }

    /**
     * Sends a record without waiting for its acknowledgement. A record whose own topic or partition does not exist is
     * rejected. A missing configured topic or partition is a failure.
     *
     * @param ownPartition the partition that the record names, or null to use the configured one or the partitioner
     */
    public void send(PendingRecord record, String topicName, @Nullable Long ownPartition) throws IOException {
        TopicState topic = topic(topicName);
        long partition =
                ownPartition != null ? ownPartition : settings.partition().orElse(0);
        if (topic.partitions() == 0) {
            record.reject("its headers name a topic that is not valid, does not exist or may not be written");
        } else if (partition >= 0 && partition < topic.partitions()) {
            boolean isChosen = ownPartition != null || settings.partition().isPresent();
            attempt(record, topic, isChosen ? Integer.valueOf((int) partition) : null);
        } else if (ownPartition != null) {
            record.reject("its partition header names no partition of the topic");
        } else {
            throw new IOException("defaultPartitionId is " + partition + ", but topic " + topicName + " has "
                    + topic.partitions() + " partitions");
        }
    }

    private TopicState topic(String name) throws IOException {
        TopicState topic = topics.get(name);
        if (topic == null) {
            topic = new TopicState(name, partitionCount(name));
            topics.put(name, topic);
        }
        return topic;
    }

    private int partitionCount(String topic) throws IOException {
        try {
            return KafkaSettings.TOPIC_NAME.matcher(topic).matches()
                    ? producer.partitionsFor(topic).size()
                    : 0;
        } catch (KafkaException e) {
            boolean refused = refusesTopic(e) || e.getCause() instanceof UnknownTopicOrPartitionException;
            if (!refused || topic.equals(settings.topic())) {
                throw KafkaClients.failure(e);
            }
            return 0;
        }
    }

    private void attempt(PendingRecord pending, TopicState topic, @Nullable Integer partition) throws IOException {
        ProducerRecord<byte[], byte[]> record = pending.build(topic.name(), partition);
        int size = size(record);
        // The producer can split a batch for ever if one record in it is over the topic's limit, so a record that
        // may be too large is sent in a batch of its own.
        boolean alone = topic.mayBeTooLarge(size);
        if (alone) {
            awaitSent();
        } else if (window.isEmpty() ? topic.mayRefuse(record) : !window.add(topic, record, size)) {
            awaitSent();
            window.add(topic, record, size);
        }
        long sequence = sent++;
        boolean hasKey = record.key() != null;
        var unused = producer.send(record, (metadata, cause) -> {
            if (cause == null) {
                topic.accepted(size, hasKey);
            } else if (refusesRecord(cause)
                    || wasInBadBatch(cause)
                    || (refusesTopic(cause) && !topic.name().equals(settings.topic()))) {
                unwritten.add(new Unwritten(sequence, pending, topic, partition, cause));
            } else {
                failure.compareAndSet(null, cause);
            }
        });
        if (alone) {
            awaitSent();
        }
        throwIfFailed();
    }

    /** Waits until each record that was sent is written or rejected. The caller may then commit. */
    public void flush() throws IOException {
        awaitSent();
        if (topicsExpiry.hasPassed()) {
            topics.clear();
            topicsExpiry = Deadline.in(TOPIC_CACHE_LIFE);
        }
    }

    private void awaitSent() throws IOException {
        while (flushed < sent) {
            calls.run(producer::flush);
            throwIfFailed();
            flushed = sent;
            window.clear();
            resendUnwritten();
        }
    }

    private void resendUnwritten() throws IOException {
        List<Unwritten> records = new ArrayList<>(unwritten);
        unwritten.clear();
        records.sort(Comparator.comparingLong(Unwritten::sequence));
        IdentityHashMap<Exception, Integer> sharers = new IdentityHashMap<>();
        records.forEach(each -> sharers.merge(each.cause(), 1, Integer::sum));
        List<Unwritten> again = new ArrayList<>();
        for (Unwritten each : records) {
            Exception cause = each.cause();
            if (refusesTopic(cause) || (refusesRecord(cause) && sharers.getOrDefault(cause, 0) == 1)) {
                each.pending()
                        .reject("Kafka refuses it with " + cause.getClass().getSimpleName());
            } else {
                each.topic().refusedBatch();
                again.add(each);
            }
        }
        boolean culpritIsUnknown = again.size() == records.size();
        if (culpritIsUnknown && again.size() == 1) {
            throw new IOException(records.get(0).cause());
        }
        for (int i = 0; i < again.size(); i++) {
            if (culpritIsUnknown && i == again.size() / 2) {
                awaitSent();
            }
            attempt(again.get(i).pending(), again.get(i).topic(), again.get(i).partition());
        }
    }

    private static int size(ProducerRecord<byte[], byte[]> record) {
        int size = length(record.key()) + length(record.value());
        for (Header header : record.headers().toArray()) {
            size += header.key().length() + length(header.value()) + HEADER_OVERHEAD;
        }
        return size;
    }

    private static int length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }

    private static boolean refusesRecord(Exception cause) {
        return cause instanceof RecordTooLargeException
                || cause instanceof RecordBatchTooLargeException
                || cause instanceof InvalidRecordException
                || cause instanceof InvalidTimestampException;
    }

    private static boolean refusesTopic(Exception cause) {
        return cause instanceof TopicAuthorizationException || cause instanceof InvalidTopicException;
    }

    private static boolean wasInBadBatch(Exception cause) {
        return String.valueOf(cause.getMessage()).startsWith(IN_BAD_BATCH);
    }

    private void throwIfFailed() throws IOException {
        if (failure.get() != null) {
            throw KafkaClients.failure(failure.get());
        }
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
        calls.closeWith(() -> {});
    }
}
