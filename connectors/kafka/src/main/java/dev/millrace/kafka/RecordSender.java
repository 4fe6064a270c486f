package dev.millrace.kafka;

import dev.millrace.api.TimedCalls;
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
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Writes each record that Kafka will take once, and rejects the others.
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
final class RecordSender {
    /** Beyond the producer's own default for giving up a record. */
    private static final Duration FLUSH_LIMIT = Duration.ofMinutes(3);

    /** Longer than the time between two commits, so that a batch leaves only when it is full or is flushed. */
    private static final int LINGER_MILLIS = 5000;

    /** The producer has no class for this exception, so only its message tells it from a failure of unknown outcome. */
    private static final String IN_BAD_BATCH = "Failed to append record because it was part of a batch";

    /** The most that Kafka's format adds to a header. */
    private static final int HEADER_OVERHEAD = 10;

    /** A record to send. It is built anew for each attempt, so that no copy of its bytes is kept meanwhile. */
    abstract static class Outgoing {
        final TopicState topic;

        Outgoing(TopicState topic) {
            this.topic = topic;
        }

        abstract ProducerRecord<byte[], byte[]> record();

        /** Kafka will never take this record. */
        abstract void reject(String reason);
    }

    /** A record that is known not to have been written. */
    private record Unwritten(long sequence, Outgoing outgoing, Exception cause) {}

    private final Producer<byte[], byte[]> producer;
    private final SendWindow window;
    private final TimedCalls calls = new TimedCalls("Kafka", FLUSH_LIMIT);
    private final Queue<Unwritten> unwritten = new ConcurrentLinkedQueue<>();
    private final AtomicReference<Exception> failure = new AtomicReference<>();
    private long sent;
    private long flushed;

    RecordSender(Map<String, Object> settings) throws IOException {
        Map<String, Object> config = new HashMap<>(settings);
        config.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        config.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        ProducerConfig parsed = KafkaSettings.connect(config, ProducerConfig::new);
        // The producer demands that lingering and one request fit into the time for a delivery.
        int spare = parsed.getInt(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG)
                - parsed.getInt(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG);
        config.put(ProducerConfig.LINGER_MS_CONFIG, spare < 0 ? LINGER_MILLIS : Math.min(LINGER_MILLIS, spare));
        window = new SendWindow(parsed);
        producer = KafkaSettings.connect(config, KafkaProducer<byte[], byte[]>::new);
    }

    int partitionCount(String topic) {
        return producer.partitionsFor(topic).size();
    }

    void send(Outgoing outgoing) throws IOException {
        ProducerRecord<byte[], byte[]> record = outgoing.record();
        TopicState topic = outgoing.topic;
        int size = size(record);
        // The producer can split a batch for ever if one record in it is over the topic's limit, so this one goes
        // alone.
        boolean alone = topic.mayBeTooLarge(size);
        if (alone) {
            flush();
        } else if (window.isEmpty() ? topic.mayRefuse(record) : !window.add(topic, record, size)) {
            flush();
            window.add(topic, record, size);
        }
        long sequence = sent++;
        boolean hasKey = record.key() != null;
        var unused = producer.send(record, (metadata, cause) -> {
            if (cause == null) {
                topic.accepted(size, hasKey);
            } else if (refusesRecord(cause) || wasInBadBatch(cause) || (refusesTopic(cause) && !topic.isConfigured())) {
                unwritten.add(new Unwritten(sequence, outgoing, cause));
            } else {
                failure.compareAndSet(null, cause);
            }
        });
        if (alone) {
            flush();
        }
        throwIfFailed();
    }

    /** Waits until each record is written or rejected. */
    void flush() throws IOException {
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
        List<Outgoing> again = new ArrayList<>();
        for (Unwritten each : records) {
            Exception cause = each.cause();
            if (refusesTopic(cause) || (refusesRecord(cause) && sharers.getOrDefault(cause, 0) == 1)) {
                each.outgoing()
                        .reject("Kafka refuses it with " + cause.getClass().getSimpleName());
            } else {
                each.outgoing().topic.refusedBatch();
                again.add(each.outgoing());
            }
        }
        boolean culpritIsUnknown = again.size() == records.size();
        if (culpritIsUnknown && again.size() == 1) {
            throw new IOException(records.get(0).cause());
        }
        for (int i = 0; i < again.size(); i++) {
            if (culpritIsUnknown && i == again.size() / 2) {
                flush();
            }
            send(again.get(i));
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

    static boolean refusesTopic(Exception cause) {
        return cause instanceof TopicAuthorizationException || cause instanceof InvalidTopicException;
    }

    private static boolean wasInBadBatch(Exception cause) {
        return String.valueOf(cause.getMessage()).startsWith(IN_BAD_BATCH);
    }

    private void throwIfFailed() throws IOException {
        if (failure.get() != null) {
            throw new IOException(failure.get());
        }
    }

    void close() {
        producer.close(Duration.ZERO);
        calls.closeWith(() -> {});
    }
}
