package dev.millrace.kafka.producer;

import dev.millrace.api.Context;
import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import dev.millrace.api.Numbers;
import dev.millrace.api.TimedCalls;
import dev.millrace.api.takeover.FencedException;
import dev.millrace.kafka.client.KafkaClients;
import dev.millrace.kafka.client.KafkaSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * The one way to write to Kafka, with or without transactions. It writes each record that Kafka accepts once, and rejects
 * the others. One thread makes all calls, and after an exception it must close the producer.
 *
 * <p>A broker that refuses one record writes nothing of its batch. The records that {@link Refusals} cannot blame are sent
 * again. If it blames none, halves are sent until the culprit is alone.
 *
 * <p>A refusal also aborts the transaction. The search for culprits goes on in transactions that are never committed, and
 * the flush then replays the accepted records in a new one. So each record is written about twice, however many are bad.
 *
 * <p>Without a transaction, the producer goes on with a partition's next batch after a refusal, which would overtake the
 * records that are sent again. So from a record that {@linkplain TopicState#mayRefuse may be refused} until the next flush,
 * a {@link SendWindow} allows each partition only one batch. Order can still change if {@code batch.size} is over the
 * topic's limit, since the producer then splits that one batch. During a search, the window limits what each abort wastes.
 */
public final class RecordProducer implements AutoCloseable {
    private static final Duration TOPIC_CACHE_LIFE = Duration.ofMinutes(1);

    /**
     * This is longer than the default {@code delivery.timeout.ms}, so the producer normally reports a failure first.
     */
    private static final Duration FLUSH_LIMIT = Duration.ofMinutes(3);

    /** This is longer than the time between two commits, so a batch is sent only when it is full or is flushed. */
    private static final int LINGER_MILLIS = 5000;

    /** How long closing waits for the abort of an open transaction. */
    private static final Duration ABORT_LIMIT = Duration.ofSeconds(2);

    /** The most that Kafka's format adds to a header. */
    private static final int HEADER_OVERHEAD = 10;

    /** A record to send. It is built anew for each attempt, so that no copy of its bytes is kept between attempts. */
    public interface PendingRecord {
        ProducerRecord<byte[], byte[]> build(String topic, @Nullable Integer partition);

        /** Reports that Kafka will never accept this record. It is called during a send or a flush, on the caller's thread. */
        void reject(String reason);
    }

    /** A record with its destination, which also receives the broker's answer. */
    private final class Send implements Callback {
        final long sequence = nextSequence++;
        final PendingRecord pending;
        final TopicState topic;
        final @Nullable Integer partition;
        int size;
        boolean hasKey;
        boolean isRejected;

        Send(PendingRecord pending, TopicState topic, @Nullable Integer partition) {
            this.pending = pending;
            this.topic = topic;
            this.partition = partition;
        }

        @Override
        public void onCompletion(RecordMetadata metadata, @Nullable Exception cause) {
            if (cause == null) {
                watch.answered();
                topic.accepted(size, hasKey);
            } else if (Refusals.isRefusal(cause)) {
                unwritten.add(new Unwritten(this, cause));
            } else {
                failure.compareAndSet(null, cause);
            }
        }

        void reject(Exception cause) {
            isRejected = true;
            pending.reject("Kafka refuses it with " + cause.getClass().getSimpleName());
        }
    }

    /** A record that is known not to have been written. */
    private record Unwritten(Send send, Exception cause) {}

    private final ProducerSettings settings;
    private final @Nullable String transactionalId;
    private final int maxRequestSize;
    private final Producer<byte[], byte[]> producer;
    private final SendWindow window;
    private final AnswerWatch watch;
    private final TimedCalls calls = new TimedCalls("Kafka", FLUSH_LIMIT);
    private final Queue<Unwritten> unwritten = new ConcurrentLinkedQueue<>();
    private final AtomicReference<Exception> failure = new AtomicReference<>();

    /** The records that the transaction must hold when it is committed, and those of them that were rejected since. */
    private final List<Send> uncommitted = new ArrayList<>();

    /** The topics in use. One that a record named and that cannot be written has no partitions. */
    private final Map<String, TopicState> topics = new HashMap<>();

    private Deadline topicsExpiry = Deadline.in(TOPIC_CACHE_LIFE);
    private long nextSequence;
    private boolean hasUnflushed;
    private boolean inTransaction;

    /** Whether some of the uncommitted records were sent in a transaction that has been aborted. */
    private boolean mustReplay;

    /**
     * Creates a producer whose buffer takes about {@code memoryShare} bytes at most.
     *
     * @param transactionalId null to write without transactions; else call {@link #initTransactions} first
     */
    RecordProducer(ProducerSettings settings, @Nullable String transactionalId, long memoryShare) throws IOException {
        this.settings = settings;
        this.transactionalId = transactionalId;
        watch = new AnswerWatch(settings);
        Map<String, Object> config = settings.configWithin(memoryShare);
        if (transactionalId != null) {
            config.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, transactionalId);
            config.putIfAbsent(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, settings.defaultTransactionTimeoutMillis());
            // This also limits the wait for a commit.
            config.put(
                    ProducerConfig.MAX_BLOCK_MS_CONFIG, settings.callTimeout().toMillis());
        }
        config.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        config.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        ProducerConfig parsed = KafkaClients.create(config, ProducerConfig::new);
        // The producer demands that lingering and one request fit into the time for a delivery.
        int spare = parsed.getInt(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG)
                - parsed.getInt(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG);
        config.put(ProducerConfig.LINGER_MS_CONFIG, spare < 0 ? LINGER_MILLIS : Math.min(LINGER_MILLIS, spare));
        maxRequestSize = parsed.getInt(ProducerConfig.MAX_REQUEST_SIZE_CONFIG);
        window = new SendWindow(parsed);
        producer = KafkaClients.create(config, KafkaProducer<byte[], byte[]>::new);
    }

    /** Reports to a sink's context, until this producer is closed, whenever the brokers do not answer for long. */
    RecordProducer watchedBy(Context context) {
        watch.start(context);
        return this;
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
            Send send = new Send(record, topic, isChosen ? Integer.valueOf((int) partition) : null);
            if (transactionalId != null) {
                uncommitted.add(send);
            }
            attempt(send);
        } else if (ownPartition != null) {
            record.reject("its partition header names no partition of the topic");
        } else {
            throw new IOException("defaultPartitionId is " + partition + ", but topic " + topicName + " has "
                    + Numbers.count(topic.partitions(), "partition"));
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
        watch.beginCall();
        try {
            return KafkaSettings.TOPIC_NAME.matcher(topic).matches()
                    ? producer.partitionsFor(topic).size()
                    : 0;
        } catch (KafkaException e) {
            boolean refused = Refusals.refusesTopic(e) || e.getCause() instanceof UnknownTopicOrPartitionException;
            if (!refused || topic.equals(settings.topic())) {
                throw failure(e);
            }
            if (e instanceof TimeoutException && inTransaction) {
                // A few more such waits would outlast the transaction.
                awaitSent();
                abort();
            }
            return 0;
        } finally {
            watch.endCall();
        }
    }

    private void attempt(Send send) throws IOException {
        ProducerRecord<byte[], byte[]> record = send.pending.build(send.topic.name(), send.partition);
        send.size = size(record);
        send.hasKey = record.key() != null;
        Exception certain = send.size > maxRequestSize ? new RecordTooLargeException() : send.topic.refusal();
        if (certain != null) {
            send.reject(certain);
            return;
        }
        // The producer can split a batch for ever if one record in it is over the topic's limit, so a record that
        // may be too large is sent in a batch of its own.
        boolean alone = send.topic.mayBeTooLarge(send.size);
        if (alone) {
            awaitSent();
        } else if ((transactionalId == null || mustReplay)
                && (window.isEmpty() ? send.topic.mayRefuse(record) : !window.add(send.topic, record, send.size))) {
            awaitSent();
            window.add(send.topic, record, send.size);
        }
        begin();
        hasUnflushed = true;
        watch.beginCall();
        try {
            var unused = producer.send(record, send);
        } catch (KafkaException e) {
            // After a refusal a transactional producer throws, although it has queued the record and will call back.
            if (transactionalId == null || Failures.causes(e).noneMatch(Refusals::isRefusal)) {
                throw failure(e);
            }
            mustReplay = true;
            alone = true;
        } finally {
            watch.endCall();
        }
        if (alone) {
            awaitSent();
        }
        throwIfFailed();
    }

    /** Waits until each record that was sent is written or rejected. The caller may then commit. */
    public void flush() throws IOException {
        awaitSent();
        for (int atOnce = uncommitted.size(); mustReplay; ) {
            // If no record was at fault, a batch was refused as a whole, and a smaller one may pass.
            atOnce = uncommitted.removeIf(send -> send.isRejected) || atOnce == 1 ? atOnce : atOnce / 2;
            replay(atOnce);
        }
        if (topicsExpiry.hasPassed()) {
            topics.clear();
            topicsExpiry = Deadline.in(TOPIC_CACHE_LIFE);
        }
    }

    /** Sends the uncommitted records again in a new transaction, and waits for them whenever so many have been sent. */
    private void replay(int atOnce) throws IOException {
        abort();
        mustReplay = false;
        for (int i = 0; i < uncommitted.size(); i++) {
            if (i % atOnce == 0) {
                awaitSent();
            }
            attempt(uncommitted.get(i));
        }
        awaitSent();
    }

    private void awaitSent() throws IOException {
        while (hasUnflushed) {
            watch.beginCall();
            try {
                calls.run(producer::flush);
            } finally {
                watch.endCall();
            }
            throwIfFailed();
            hasUnflushed = false;
            window.clear();
            if (!unwritten.isEmpty()) {
                resendUnwritten();
            }
        }
    }

    private void resendUnwritten() throws IOException {
        List<Unwritten> records = new ArrayList<>(unwritten);
        unwritten.clear();
        abort();
        records.sort(Comparator.comparingLong(each -> each.send().sequence));
        Refusals refusals = new Refusals();
        records.forEach(each -> refusals.add(each.cause(), each.send().topic));
        List<Send> again = new ArrayList<>();
        for (Unwritten each : records) {
            TopicState topic = each.send().topic;
            if (refusals.blamesTopic(each.cause())) {
                if (topic.name().equals(settings.topic())) {
                    throw failure(each.cause());
                }
                topic.refusedWith(each.cause());
                each.send().reject(each.cause());
            } else if (refusals.blamesRecord(each.cause())) {
                each.send().reject(each.cause());
            } else {
                topic.refusedBatch();
                again.add(each.send());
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
            attempt(again.get(i));
        }
    }

    /** Fences the earlier producers with this transactional id, and waits until their last transaction has ended. */
    void initTransactions() throws IOException {
        coordinate(producer::initTransactions);
    }

    private void begin() throws IOException {
        if (transactionalId != null && !inTransaction) {
            coordinate(producer::beginTransaction);
            inTransaction = true;
        }
    }

    /** Adds a group's offset to the transaction. Call it after {@link #flush}. */
    @SuppressWarnings("removal") // The other way to get a group's metadata is to create a consumer for each group.
    void sendOffset(String group, TopicPartition key, OffsetAndMetadata offset) throws IOException {
        begin();
        coordinate(() -> producer.sendOffsetsToTransaction(Map.of(key, offset), new ConsumerGroupMetadata(group)));
    }

    /** Commits the transaction, if there is one. Call it after {@link #flush}. If it throws, the outcome is unknown. */
    void commit() throws IOException {
        if (inTransaction) {
            coordinate(producer::commitTransaction);
            inTransaction = false;
        }
        uncommitted.clear();
    }

    private void abort() throws IOException {
        if (inTransaction) {
            coordinate(producer::abortTransaction);
            inTransaction = false;
            mustReplay = true;
        }
    }

    private void coordinate(Runnable call) throws IOException {
        watch.beginCall();
        try {
            call.run();
        } catch (KafkaException e) {
            throw failure(e);
        } finally {
            watch.endCall();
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

    private void throwIfFailed() throws IOException {
        if (failure.get() != null) {
            throw failure(failure.get());
        }
    }

    private IOException failure(Exception cause) {
        boolean isFenced = Failures.causes(cause)
                .anyMatch(each ->
                        each instanceof ProducerFencedException || each instanceof InvalidProducerEpochException);
        if (!isFenced || transactionalId == null) {
            return KafkaClients.failure(cause);
        }
        if (settings.transactionalId().isPresent() && settings.fences().isRepeated()) {
            return new IOException("another running producer seems to use the transactional.id " + transactionalId
                    + ", and the two keep fencing each other; give each its own, or remove the setting");
        }
        return new FencedException("Kafka has fenced the transactional id " + transactionalId
                + ": another producer has taken it, or a transaction outlasted transaction.timeout.ms");
    }

    /** Aborts the open transaction, unless the brokers are too slow for that. */
    @Override
    public void close() {
        watch.close();
        calls.closeWith(() -> {});
        producer.close(inTransaction ? ABORT_LIMIT : Duration.ZERO);
    }
}
