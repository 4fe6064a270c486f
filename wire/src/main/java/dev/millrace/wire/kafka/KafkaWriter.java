package dev.millrace.wire.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.Column;
import dev.millrace.api.Context;
import dev.millrace.api.Deadline;
import dev.millrace.api.Rejects;
import dev.millrace.api.TimedCalls;
import dev.millrace.api.path.PathTemplate;
import dev.millrace.api.path.TimeRule;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.wire.AvroOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Sends events as they come, and waits for all acknowledgements before a commit. What Kafka can never take is set aside. */
final class KafkaWriter implements SinkWriter {
    private static final Duration TOPIC_MEMORY = Duration.ofMinutes(1);

    /** Beyond the producer's own default for giving up a record. */
    private static final Duration FLUSH_LIMIT = Duration.ofMinutes(3);

    private static final int SMALL = 512;

    private record Refusal(Rejects batch, int event, Exception cause) {}

    private final Publication settings;
    private final Context context;
    private final PathTemplate defaultTopic;
    private final Producer<byte[], byte[]> producer;
    private final AvroOutput encoded = new AvroOutput();
    private final List<Rejects> uncommitted = new ArrayList<>();
    private final Queue<Refusal> refusals = new ConcurrentLinkedQueue<>();
    private final AtomicReference<Exception> failure = new AtomicReference<>();

    /** 0 for a topic that an event named and that cannot be written. */
    private final Map<String, Integer> partitionCounts = new HashMap<>();

    private final Map<String, Integer> largestTaken = new HashMap<>();
    private final TimedCalls calls = new TimedCalls("Kafka", FLUSH_LIMIT);
    private Deadline forgetTopics = Deadline.in(TOPIC_MEMORY);

    KafkaWriter(Publication settings, Context context) throws IOException {
        this.settings = settings;
        this.context = context;
        defaultTopic = new PathTemplate(settings.topic(), TimeRule.local(), context.clock());
        producer = KafkaSettings.connect(
                settings.config(),
                config -> new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer()));
    }

    @Override
    public void write(Batch batch) throws IOException {
        Rejects rejects = new Rejects(batch);
        uncommitted.add(rejects);
        Column topics = column(batch, settings.topicHeader());
        for (int i = 0, runEnd = 0; i < batch.size(); i++) {
            if (i == runEnd) {
                runEnd = defaultTopic.run(batch, i);
            }
            send(batch, i, Objects.requireNonNullElse(topics.text(i), defaultTopic.text()), rejects);
            throwIfFailed();
        }
    }

    private void send(Batch batch, int event, String topic, Rejects rejects) throws IOException {
        int partitions = partitionCount(topic);
        Column named = column(batch, settings.partitionHeader());
        long partition =
                named.has(event) ? named.number(event) : settings.partition().orElse(0);
        if (partitions == 0) {
            rejects.add(event, "its headers name a topic that is not valid, does not exist or may not be written");
        } else if (partition >= 0 && partition < partitions) {
            Integer chosen =
                    named.has(event) || settings.partition().isPresent() ? Integer.valueOf((int) partition) : null;
            dispatch(record(batch, event, topic, chosen), (metadata, cause) -> {
                if (isAboutTheRecord(cause)) {
                    refusals.add(new Refusal(rejects, event, requireNonNull(cause)));
                } else if (cause != null) {
                    failure.compareAndSet(null, cause);
                }
            });
        } else if (named.has(event)) {
            rejects.add(event, "its partition header names no partition of the topic");
        } else {
            throw new IOException("defaultPartitionId is " + partition + ", but topic " + topic + " has " + partitions
                    + " partitions");
        }
    }

    /**
     * The producer splits a batch that is over its topic's limit for ever, if one record in it is over that limit too. So a
     * record that is larger than any that the topic has taken travels alone.
     */
    private void dispatch(ProducerRecord<byte[], byte[]> record, Callback outcome) throws IOException {
        int size = record.value().length;
        if (size <= SMALL || size <= largestTaken.getOrDefault(record.topic(), 0)) {
            var unused = producer.send(record, outcome);
            return;
        }
        flush();
        int refused = refusals.size();
        var unused = producer.send(record, outcome);
        flush();
        if (refusals.size() == refused) {
            largestTaken.put(record.topic(), size);
        }
    }

    private void flush() throws IOException {
        calls.run(producer::flush);
        throwIfFailed();
    }

    private ProducerRecord<byte[], byte[]> record(Batch batch, int event, String topic, @Nullable Integer partition) {
        String key = batch.header("key").text(event);
        long time = column(batch, settings.timestampHeader()).number(event);
        encoded.reset();
        byte[] value = settings.flumeFormat() ? encoded.event(batch, event).toByteArray() : batch.body(event);
        var record = new ProducerRecord<>(
                topic,
                partition,
                time < 0 ? null : Long.valueOf(time),
                key == null ? null : key.getBytes(UTF_8),
                value);
        settings.copiedHeaders().forEach((name, kafkaName) -> {
            String text = batch.header(name).text(event);
            if (text != null) {
                record.headers().add(kafkaName, text.getBytes(UTF_8));
            }
        });
        return record;
    }

    private static Column column(Batch batch, Optional<String> header) {
        return header.isPresent() ? batch.header(header.get()) : Column.ABSENT;
    }

    private int partitionCount(String topic) {
        Integer known = partitionCounts.get(topic);
        if (known != null) {
            return known;
        }
        int count = 0;
        try {
            count = KafkaSettings.TOPIC_NAME.matcher(topic).matches()
                    ? producer.partitionsFor(topic).size()
                    : 0;
        } catch (KafkaException e) {
            // The configured topic is a destination, and is waited for. One from a header is part of an event.
            boolean refused = e instanceof TopicAuthorizationException
                    || e.getCause() instanceof UnknownTopicOrPartitionException;
            if (!refused || topic.equals(settings.topic())) {
                throw e;
            }
        }
        partitionCounts.put(topic, count);
        return count;
    }

    private static boolean isAboutTheRecord(@Nullable Exception cause) {
        return cause instanceof RecordTooLargeException
                || cause instanceof RecordBatchTooLargeException
                || cause instanceof InvalidRecordException
                || cause instanceof InvalidTimestampException;
    }

    @Override
    public Progress prepare() throws IOException {
        flush();
        for (Refusal refusal; (refusal = refusals.poll()) != null; ) {
            refusal.batch()
                    .add(
                            refusal.event(),
                            "Kafka refuses it with "
                                    + refusal.cause().getClass().getSimpleName());
        }
        for (Rejects rejects : uncommitted) {
            rejects.deadLetter(context);
        }
        uncommitted.clear();
        if (forgetTopics.hasPassed()) {
            partitionCounts.clear();
            largestTaken.clear();
            forgetTopics = Deadline.in(TOPIC_MEMORY);
        }
        return Progress.NONE;
    }

    private void throwIfFailed() throws IOException {
        if (failure.get() != null) {
            throw new IOException(failure.get());
        }
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
        calls.closeWith(() -> {});
    }
}
