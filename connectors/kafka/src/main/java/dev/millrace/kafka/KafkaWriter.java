package dev.millrace.kafka;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Deadline;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Rejects;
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
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Turns events into records, sends them as they come, and waits for all acknowledgements before a commit. An event that
 * Kafka can never take becomes a dead letter.
 */
final class KafkaWriter implements SinkWriter {
    private static final Duration TOPIC_MEMORY = Duration.ofMinutes(1);

    private final Publication settings;
    private final Context context;
    private final PathTemplate defaultTopic;
    private final RecordSender sender;
    private final AvroOutput encoded = new AvroOutput();
    private final List<Rejects> uncommitted = new ArrayList<>();

    /** A topic that an event named and that cannot be written has no partitions. */
    private final Map<String, TopicState> topics = new HashMap<>();

    private Deadline forgetTopics = Deadline.in(TOPIC_MEMORY);

    KafkaWriter(Publication settings, Context context) throws IOException {
        this.settings = settings;
        this.context = context;
        defaultTopic = new PathTemplate(settings.topic(), TimeRule.local(), context.clock());
        sender = new RecordSender(withinShare(settings.config(), context.memoryShare()));
    }

    /** Lowers the producer's default buffer to a share of memory, but not so far that it would refuse a record. */
    private static Map<String, Object> withinShare(Map<String, Object> config, long share) {
        Map<String, Object> parsed = ProducerConfig.configDef().defaultValues();
        parsed.putAll(config);
        ToLongFunction<String> bytes =
                key -> Long.parseLong(String.valueOf(parsed.get(key)).trim());
        long least = 4
                * Math.max(
                        bytes.applyAsLong(ProducerConfig.MAX_REQUEST_SIZE_CONFIG),
                        bytes.applyAsLong(ProducerConfig.BATCH_SIZE_CONFIG));
        Map<String, Object> bounded = new HashMap<>(config);
        bounded.putIfAbsent(
                ProducerConfig.BUFFER_MEMORY_CONFIG,
                Math.min(bytes.applyAsLong(ProducerConfig.BUFFER_MEMORY_CONFIG), Math.max(share, least)));
        return bounded;
    }

    @Override
    public void write(Batch batch) throws IOException {
        Rejects rejects = new Rejects(batch);
        uncommitted.add(rejects);
        HeaderValues named = column(batch, settings.topicHeader());
        for (int i = 0, runEnd = 0; i < batch.size(); i++) {
            if (i == runEnd) {
                runEnd = defaultTopic.run(batch, i);
            }
            send(batch, i, topic(Objects.requireNonNullElse(named.text(i), defaultTopic.text())), rejects);
        }
    }

    private void send(Batch batch, int event, TopicState topic, Rejects rejects) throws IOException {
        HeaderValues named = column(batch, settings.partitionHeader());
        long partition =
                named.has(event) ? named.number(event) : settings.partition().orElse(0);
        if (topic.partitions() == 0) {
            rejects.add(event, "its headers name a topic that is not valid, does not exist or may not be written");
        } else if (partition >= 0 && partition < topic.partitions()) {
            Integer chosen =
                    named.has(event) || settings.partition().isPresent() ? Integer.valueOf((int) partition) : null;
            sender.send(new OutgoingEvent(batch, event, topic, chosen, rejects));
        } else if (named.has(event)) {
            rejects.add(event, "its partition header names no partition of the topic");
        } else {
            throw new IOException("defaultPartitionId is " + partition + ", but topic " + topic.name() + " has "
                    + topic.partitions() + " partitions");
        }
    }

    private static HeaderValues column(Batch batch, Optional<String> header) {
        return header.isPresent() ? batch.header(header.get()) : HeaderValues.ABSENT;
    }

    private TopicState topic(String name) {
        TopicState topic = topics.get(name);
        if (topic == null) {
            boolean isConfigured = name.equals(settings.topic());
            topic = new TopicState(name, partitionCount(name, isConfigured), isConfigured);
            topics.put(name, topic);
        }
        return topic;
    }

    private int partitionCount(String topic, boolean isConfigured) {
        try {
            return KafkaSettings.TOPIC_NAME.matcher(topic).matches() ? sender.partitionCount(topic) : 0;
        } catch (KafkaException e) {
            boolean refused = RecordSender.refusesTopic(e) || e.getCause() instanceof UnknownTopicOrPartitionException;
            if (!refused || isConfigured) {
                throw e;
            }
            return 0;
        }
    }

    @Override
    public Progress prepare() throws IOException {
        sender.flush();
        for (Rejects rejects : uncommitted) {
            rejects.deadLetter(context);
        }
        uncommitted.clear();
        if (forgetTopics.hasPassed()) {
            topics.clear();
            forgetTopics = Deadline.in(TOPIC_MEMORY);
        }
        return Progress.NONE;
    }

    @Override
    public void close() {
        sender.close();
    }

    private final class OutgoingEvent extends RecordSender.Outgoing {
        private final Batch batch;
        private final int event;
        private final @Nullable Integer partition;
        private final Rejects rejects;

        OutgoingEvent(Batch batch, int event, TopicState topic, @Nullable Integer partition, Rejects rejects) {
            super(topic);
            this.batch = batch;
            this.event = event;
            this.partition = partition;
            this.rejects = rejects;
        }

        @Override
        ProducerRecord<byte[], byte[]> record() {
            long time = column(batch, settings.timestampHeader()).number(event);
            ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                    topic.name(),
                    partition,
                    time < 0 ? null : Long.valueOf(time),
                    RecordFields.key(batch, event),
                    value());
            settings.copiedHeaders()
                    .forEach((name, kafkaName) ->
                            RecordFields.writeHeader(batch, event, name, kafkaName, record.headers()));
            return record;
        }

        private byte @Nullable [] value() {
            if (settings.format() != Publication.Format.ALWAYS_FLUME_EVENT && RecordFields.isTombstone(batch, event)) {
                return null;
            }
            if (settings.format() == Publication.Format.BODY) {
                return batch.body(event);
            }
            encoded.reset();
            return encoded.event(batch, event).toByteArray();
        }

        @Override
        void reject(String reason) {
            rejects.add(event, reason);
        }
    }
}
