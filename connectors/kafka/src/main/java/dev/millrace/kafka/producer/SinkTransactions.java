package dev.millrace.kafka.producer;

import dev.millrace.api.Deadline;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.takeover.CommitRecords;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.FencedException;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.api.takeover.Predecessor;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits the transactions of one writer, each with a {@link CommitRecord}, and takes over from other agents' writers. */
final class SinkTransactions implements CommitRecords {
    /** Kafka forgets an idle group and an idle transactional id, by default after a week. */
    private static final Duration KEEP_ALIVE = Duration.ofHours(1);

    private static final Logger LOG = LoggerFactory.getLogger(SinkTransactions.class);

    private final ProducerSettings settings;
    private final RecordLocation location;
    private final RecordProducer producer;
    private final SinkContext context;
    private final TopicPartition key;
    private CommitRecord record;
    private String commitId;
    private Deadline keepAliveAt;

    /** Fences the sink's earlier writers, resolves the commit in doubt, and stores a first record. */
    static SinkTransactions open(ProducerSettings settings, RecordProducer producer, SinkContext context)
            throws IOException {
        RecordLocation location = settings.location(context.owner());
        Optional<KafkaProgress> inDoubt = context.inDoubt().flatMap(KafkaProgress::decode);
        boolean workedBefore = inDoubt.isPresent()
                || KafkaProgress.decode(context.progress())
                        .filter(last -> last.servers().equals(settings.servers()))
                        .isPresent();
        try (TransactionAdmin admin = new TransactionAdmin(settings)) {
            return admin.attempt(location.transactionalId(), workedBefore, () -> {
                producer.initTransactions();
                CommitRecord last = admin.read(location);
                context.resolve(inDoubt.isPresent() && inDoubt.get().isIn(last));
                var opened = new SinkTransactions(settings, producer, context, admin.recordKey(settings.topic()), last);
                opened.store(last.next(opened.commitId, List.of()), CommitRecord.MAX_PART);
                return opened;
            });
        }
    }

    /** Tries the calls that a writer would make, without fencing one that runs and without committing anything. */
    static void probe(ProducerSettings settings, String madeUpOwner) throws IOException {
        RecordLocation location = settings.location(madeUpOwner);
        try (TransactionAdmin admin = new TransactionAdmin(settings)) {
            admin.attempt(location.transactionalId(), false, () -> {
                if (location.configuredId().isPresent()) {
                    admin.describe(location.transactionalId());
                    return admin.read(location);
                }
                try (var producer = new RecordProducer(settings, location.transactionalId(), 0)) {
                    producer.initTransactions();
                    CommitRecord record = admin.read(location);
                    send(producer, location, admin.recordKey(settings.topic()), record, CommitRecord.MAX_PART);
                    return record;
                }
            });
        }
    }

    private SinkTransactions(
            ProducerSettings settings,
            RecordProducer producer,
            SinkContext context,
            TopicPartition key,
            CommitRecord record) {
        this.settings = settings;
        this.producer = producer;
        this.context = context;
        this.key = key;
        this.record = record;
        location = settings.location(context.owner());
        commitId = UUID.randomUUID().toString();
        keepAliveAt = context.scheduler().deadline(KEEP_ALIVE);
    }

    /** Names the next commit. */
    Progress prepare() {
        commitId = UUID.randomUUID().toString();
        return new KafkaProgress(commitId, location.encode(), settings.servers(), settings.isPlaintext()).encode();
    }

    boolean wantsCommit() {
        return keepAliveAt.hasPassed();
    }

    @Override
    public void commit(List<Delivery> deliveries) throws IOException {
        store(record.next(commitId, deliveries), 0);
    }

    private void store(CommitRecord next, int padding) throws IOException {
        send(producer, location, key, next, padding);
        producer.commit();
        record = next;
        keepAliveAt = context.scheduler().deadline(KEEP_ALIVE);
    }

    /** Padding each part to a length shows at the start whether the brokers would take a record that has grown. */
    private static void send(
            RecordProducer producer, RecordLocation location, TopicPartition key, CommitRecord record, int padding)
            throws IOException {
        List<String> parts = record.encode();
        for (int i = 0; i < parts.size(); i++) {
            String text =
                    parts.get(i) + " ".repeat(Math.max(0, padding - parts.get(i).length()));
            producer.sendOffset(location.group(i), key, new OffsetAndMetadata(record.sequence(), text));
        }
    }

    @Override
    public List<Delivery> takeOver(List<Ownership> streams) throws IOException {
        Map<RecordLocation, Boolean> needsFence = new LinkedHashMap<>();
        for (Ownership stream : streams) {
            locations(stream.predecessors().stream().flatMap(each -> each.allLocations().stream()))
                    .forEach(other -> needsFence.merge(other, !stream.clean(), Boolean::logicalOr));
        }
        List<Delivery> found = new ArrayList<>(record.deliveries());
        if (!needsFence.isEmpty()) {
            try (TransactionAdmin admin = new TransactionAdmin(settings)) {
                for (Map.Entry<RecordLocation, Boolean> other : needsFence.entrySet()) {
                    if (other.getValue()) {
                        fence(admin, other.getKey());
                    }
                    found.addAll(admin.read(other.getKey()).deliveries());
                }
            }
        }
        Set<Lineage> wanted = streams.stream().map(Ownership::lineage).collect(Collectors.toSet());
        return found.stream().filter(each -> wanted.contains(each.lineage())).toList();
    }

    private void fence(TransactionAdmin admin, RecordLocation other) throws IOException {
        String id = other.transactionalId();
        try {
            if (!id.equals(location.transactionalId()) || !holdsOwnId()) {
                admin.fence(id);
            }
        } catch (IOException e) {
            RefusedException refusal = RefusedException.in(e, id).orElseThrow(() -> e);
            // A sink that has no record here wrote to another cluster.
            if (admin.read(other).sequence() > 0) {
                String reason = "it cannot fence a former owner of its partitions, since " + refusal.getMessage();
                if (settings.mode() == TransactionMode.REQUIRED) {
                    throw new IOException(reason);
                }
                LOG.warn("Events may repeat in sink {}: {}", context.name(), reason);
                context.degraded(reason);
            }
        }
    }

    /** A commit that succeeds proves that a predecessor with the same configured id is fenced already. */
    private boolean holdsOwnId() throws IOException {
        try {
            store(record.next(record.commitId(), List.of()), 0);
            return true;
        } catch (FencedException e) {
            return false;
        }
    }

    /** Reads the records that the given agents keep for a channel on this cluster. */
    static List<Delivery> audit(ProducerSettings settings, String channel, List<Predecessor> agents)
            throws IOException {
        List<Delivery> found = new ArrayList<>();
        try (TransactionAdmin admin = new TransactionAdmin(settings)) {
            for (RecordLocation location : locations(agents.stream()
                    .flatMap(agent -> agent
                            .locations()
                            .getOrDefault(channel, agent.locations().size() == 1 ? agent.allLocations() : List.of())
                            .stream()))) {
                found.addAll(admin.read(location).deliveries());
            }
        }
        return found;
    }

    private static List<RecordLocation> locations(Stream<String> texts) {
        return texts.distinct()
                .flatMap(text -> RecordLocation.decode(text).stream())
                .toList();
    }
}
