package dev.millrace.kafka.consumer;

import static dev.millrace.kafka.consumer.SimulatedGroupSource.GROUP;

import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.api.takeover.Predecessor;
import dev.millrace.simulator.group.Broker;
import dev.millrace.simulator.group.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Does what {@link GroupMember} and {@link StartPositions} do, on the simulator's {@link Broker}. */
final class SimulatedMember implements SourceReader {
    private static final Duration HEARTBEAT = Duration.ofMillis(300);
    private static final Subscription SUBSCRIPTION =
            new Subscription(List.of("t"), Optional.empty(), Map.of(), "earliest");
    private static final TopicIdentity TOPIC = new TopicIdentity("cluster", "topic");

    private final SimulatedGroupSource world;
    private final Broker broker;
    private final SourceContext context;
    private final Handovers handovers;
    private final int member;
    private final Map<Integer, PartitionStream> owned = new TreeMap<>();
    private Set<Integer> assigned = Set.of();
    private Deadline nextHeartbeat;

    SimulatedMember(SimulatedGroupSource world, SourceContext context) throws IOException {
        this.world = world;
        this.context = context;
        broker = world.broker();
        handovers = new Handovers(new OffsetCommitter(new Commits(), SUBSCRIPTION, context), context);
        nextHeartbeat = context.scheduler().deadline(Duration.ZERO);
        member = broker.join();
    }

    @Override
    public boolean poll() throws IOException {
        try {
            for (int number : assigned) {
                if (!owned.containsKey(number)) {
                    claim(new TopicPartition("t", number), broker.fetch().get(number));
                }
            }
            boolean busy = false;
            for (PartitionStream partition : owned.values()) {
                busy |= read(partition, broker.peek().get(partition.id().partition()));
            }
            hold();
            return busy;
        } catch (KafkaException e) {
            throw new IOException(e);
        }
    }

    @Override
    public void hold() throws IOException {
        if (!nextHeartbeat.hasPassed()) {
            return;
        }
        nextHeartbeat = context.scheduler().deadline(HEARTBEAT);
        for (PartitionStream partition : owned.values()) {
            world.ledger().received(context.scheduler(), partition.stream(), context.safeOffset(partition.stream()));
        }
        try {
            assigned = broker.heartbeat(member, owned.keySet());
        } catch (Broker.Expelled e) {
            handovers.lose(disownAllBut(Set.of()));
            throw e;
        } catch (IOException brokerIsDown) {
            return;
        }
        handovers.release(disownAllBut(assigned), true);
        handovers.commitProgress(owned.values());
    }

    private List<PartitionStream> disownAllBut(Set<Integer> kept) {
        List<PartitionStream> gone = new ArrayList<>(owned.values());
        gone.removeIf(partition -> kept.contains(partition.id().partition()));
        owned.keySet().retainAll(kept);
        return gone;
    }

    private void claim(TopicPartition id, Broker.Status status) throws IOException {
        List<Position> stored = context.positions().stream()
                .filter(at -> StreamId.partitionOf(at.stream()).equals(id))
                .toList();
        PartitionStream partition = position(id, status, stored);
        world.trace().remark(() -> "claims at " + partition.next() + ": " + partition.claim());
        handovers.claim(List.of(partition));
        owned.put(id.partition(), partition);
        context.put(Batch.marker(partition.advanceTo(partition.next())));
        for (Position old : stored) {
            if (!old.stream().equals(partition.stream())) {
                context.put(Batch.marker(
                        new Span(old.stream(), old.begin(), old.offset(), old.offset(), old.note(), Span.Kind.LAST)));
            }
        }
    }

    private PartitionStream position(TopicPartition id, Broker.Status status, List<Position> stored) {
        Predecessor self = Handovers.self(context);
        long committed =
                status.commit() == null ? status.logStart() : status.commit().offset();
        Claim last = SimulatedGroupSource.claimIn(status.commit()).orElse(null);
        if (last == null) {
            StreamId stream =
                    new StreamId(self.agentId(), "l" + world.dice().between(0, 999_999_999), 0, TOPIC.digest());
            return PartitionStream.begin(
                    id, GROUP, Claim.first(stream, TOPIC, committed, Owners.first(self)), Optional.empty());
        }
        for (Position at : stored) {
            if (at.stream().equals(last.stream().name(id)) && at.offset() >= committed) {
                world.trace().provoked("resumed stream");
                return PartitionStream.resume(id, GROUP, last.resumedBy(self, TOPIC, at.begin()), at, committed);
            }
        }
        world.trace().provoked(last.owners().released() ? "clean handover" : "takeover");
        if (Boolean.getBoolean(SimulatedGroupSource.NO_FENCE)) {
            last = last.with(new Owners(last.owners().owner(), last.owners().predecessors(), true, true));
        }
        if (status.logStart() > committed) {
            world.trace().provoked("backlog that retention has passed");
            world.ledger()
                    .reserved(last.stream().lineage(GROUP, id), last.stream().name(id), committed, status.logStart());
        }
        return PartitionStream.begin(
                id, GROUP, last.passedTo(self, TOPIC, committed, status.logStart()), Optional.empty());
    }

    private boolean read(PartitionStream partition, Broker.Status log) throws IOException {
        long from = partition.next();
        long to = Math.min(log.logEnd(), from + world.dice().upTo(10));
        if (from < log.logStart()) {
            handovers.claimGap(partition, log.logStart());
            context.put(Batch.marker(partition.advanceTo(log.logStart())));
        } else if (from < to) {
            world.trace().step("sent", partition.stream() + " from " + from + " to " + to);
            world.ledger().sent(partition.stream(), from, to);
            context.put(Topic.read(
                            partition.ownership().lineage(),
                            from,
                            to,
                            context.clock().millis())
                    .at(
                            partition.advanceTo(to),
                            HeaderValues.ofNumbers(LongStream.range(from, to).toArray())));
        }
        return from < to;
    }

    @Override
    public void close() throws IOException {
        handovers.release(disownAllBut(Set.of()), false);
        broker.leave(member);
    }

    /** The two calls of Kafka's consumer that an {@link OffsetCommitter} makes. */
    private final class Commits extends MockConsumer<Object, Object> {
        Commits() {
            super("none");
        }

        @Override
        @SuppressWarnings("UnsynchronizedOverridesSynchronized") // A thread that holds a monitor cannot give way.
        public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets, Duration timeout) {
            Map<Integer, Broker.Commit> commits = new TreeMap<>();
            offsets.forEach((id, at) -> commits.put(id.partition(), new Broker.Commit(at.offset(), at.metadata())));
            try {
                broker.commit(
                        member,
                        commits,
                        () -> offsets.forEach((id, at) -> {
                            Claim claim = CommitMetadata.parse(at).orElseThrow();
                            world.ledger()
                                    .committed(
                                            claim.stream().lineage(GROUP, id),
                                            claim.begin(),
                                            at.offset(),
                                            claim.gaps());
                        }));
            } catch (IOException e) {
                throw new KafkaException(e);
            }
        }

        @Override
        @SuppressWarnings("UnsynchronizedOverridesSynchronized")
        public void commitAsync(Map<TopicPartition, OffsetAndMetadata> offsets, OffsetCommitCallback callback) {
            try {
                commitSync(offsets, Duration.ZERO);
                callback.onComplete(offsets, null);
            } catch (KafkaException e) {
                callback.onComplete(offsets, e);
            }
        }
    }
}
