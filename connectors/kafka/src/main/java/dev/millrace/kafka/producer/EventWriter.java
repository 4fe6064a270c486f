package dev.millrace.kafka.producer;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Counter;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Metric;
import dev.millrace.api.Rejects;
import dev.millrace.api.path.PathTemplate;
import dev.millrace.api.path.TimeRule;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.takeover.CommitRecords;
import dev.millrace.kafka.client.RecordFields;
import dev.millrace.wire.AvroOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns events into records and sends them as they come. An event that Kafka can never accept becomes a dead letter.
 */
final class EventWriter implements SinkWriter {
    private static final Logger LOG = LoggerFactory.getLogger(EventWriter.class);

    private final TopicSink settings;
    private final Context context;
    private final PathTemplate defaultTopic;
    private final RecordProducer producer;
    private final Optional<SinkTransactions> transactions;
    private final Counter sendMillis;
    private final AvroOutput encoded = new AvroOutput();
    private final List<Rejects> uncommitted = new ArrayList<>();

    /** Opens a writer that uses transactions if it can. */
    static EventWriter open(TopicSink sink, SinkContext context) throws IOException {
        ProducerSettings settings = sink.producer();
        String degraded = "";
        if (settings.mode() != TransactionMode.OFF) {
            try {
                EventWriter writer = openTransactional(sink, context);
                context.degraded("");
                return writer;
            } catch (RefusedException e) {
                degraded = settings.mode().fallBack(e);
                LOG.warn("Sink {}: {}", context.name(), degraded);
            }
        }
        Optional<KafkaProgress> inDoubt = context.inDoubt().flatMap(KafkaProgress::decode);
        if (inDoubt.isPresent()) {
            try (TransactionAdmin admin = new TransactionAdmin(settings)) {
                context.resolve(inDoubt.get().tookEffect(admin));
            }
        }
        context.degraded(degraded);
        return new EventWriter(
                sink,
                context,
                new RecordProducer(settings, null, context.memoryShare()).watchedBy(context),
                Optional.empty());
    }

    private static EventWriter openTransactional(TopicSink sink, SinkContext context) throws IOException {
        ProducerSettings settings = sink.producer();
        if (settings.conflict().isPresent()) {
            throw new RefusedException(settings.conflict().get());
        }
        var producer = new RecordProducer(
                        settings, settings.location(context.owner()).transactionalId(), context.memoryShare())
                .watchedBy(context);
        try {
            return new EventWriter(
                    sink, context, producer, Optional.of(SinkTransactions.open(settings, producer, context)));
        } catch (IOException | RuntimeException e) {
            producer.close();
            throw e;
        }
    }

    private EventWriter(
            TopicSink settings, Context context, RecordProducer producer, Optional<SinkTransactions> transactions) {
        this.settings = settings;
        this.context = context;
        defaultTopic = new PathTemplate(settings.producer().topic(), TimeRule.local(), context.clock());
        this.producer = producer;
        this.transactions = transactions;
        sendMillis = context.counter(Metric.KAFKA_SEND_MILLIS);
    }

    @Override
    public void write(Batch batch) throws IOException {
        long began = System.nanoTime();
        Rejects rejects = new Rejects(batch);
        uncommitted.add(rejects);
        HeaderValues topics = header(batch, settings.topicHeader());
        HeaderValues partitions = header(batch, settings.partitionHeader());
        for (int i = 0, runEnd = 0; i < batch.size(); i++) {
            if (i == runEnd) {
                runEnd = defaultTopic.run(batch, i);
            }
            producer.send(
                    new PendingEvent(batch, i, rejects),
                    Objects.requireNonNullElse(topics.text(i), defaultTopic.text()),
                    partitions.has(i) ? Long.valueOf(partitions.number(i)) : null);
        }
        sendMillis.addMillisSince(began);
    }

    private static HeaderValues header(Batch batch, Optional<String> name) {
        return name.isPresent() ? batch.header(name.get()) : HeaderValues.ABSENT;
    }

    @Override
    public Progress prepare() throws IOException {
        long began = System.nanoTime();
        producer.flush();
        sendMillis.addMillisSince(began);
        for (Rejects rejects : uncommitted) {
            rejects.deadLetter(context);
        }
        uncommitted.clear();
        return transactions.map(SinkTransactions::prepare).orElse(Progress.NONE);
    }

    @Override
    public Optional<CommitRecords> records() {
        return transactions.map(CommitRecords.class::cast);
    }

    @Override
    public boolean wantsCommit() {
        return transactions.isPresent() && transactions.get().wantsCommit();
    }

    @Override
    public void close() {
        producer.close();
    }

    private final class PendingEvent implements RecordProducer.PendingRecord {
        private final Batch batch;
        private final int event;
        private final Rejects rejects;

        PendingEvent(Batch batch, int event, Rejects rejects) {
            this.batch = batch;
            this.event = event;
            this.rejects = rejects;
        }

        @Override
        public ProducerRecord<byte[], byte[]> build(String topic, @Nullable Integer partition) {
            long time = header(batch, settings.timestampHeader()).number(event);
            ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                    topic, partition, time < 0 ? null : Long.valueOf(time), RecordFields.key(batch, event), value());
            settings.copiedHeaders()
                    .forEach((name, kafkaName) ->
                            RecordFields.writeHeader(batch, event, name, kafkaName, record.headers()));
            return record;
        }

        private byte @Nullable [] value() {
            if (settings.format() != TopicSink.Format.ALWAYS_FLUME_EVENT && RecordFields.isTombstone(batch, event)) {
                return null;
            }
            if (settings.format() == TopicSink.Format.BODY) {
                return batch.body(event);
            }
            encoded.reset();
            return encoded.event(batch, event).toByteArray();
        }

        @Override
        public void reject(String reason) {
            rejects.add(event, reason);
        }
    }
}
