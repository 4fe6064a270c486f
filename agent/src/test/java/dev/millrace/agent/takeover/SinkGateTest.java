package dev.millrace.agent.takeover;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Batch;
import dev.millrace.api.OffsetRanges.Range;
import dev.millrace.api.Span;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.takeover.CommitRecords;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.EventCounts;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.api.takeover.PartitionStatus;
import dev.millrace.api.takeover.SharedSource;
import dev.millrace.testkit.ChannelHarness;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test begins with a stream of epoch 0, whose claim the sink has looked up. */
class SinkGateTest {
    private static final Lineage LINEAGE = new Lineage("g", "t-0", "l");
    private static final Batch BACKLOG =
            Events.ofStream("first", 0, 5).withSpan(new Span("first", 0, 0, 5, "", Span.Kind.RETAINED));

    private final World world = new World();
    private EventQueue queue;
    private SharedStreams streams;
    private SinkGate gate;

    @BeforeEach
    void claim(@TempDir Path folder) throws Exception {
        ChannelHarness context = new ChannelHarness(folder);
        queue = Components.create(Channel.class, "memory").open(context);
        streams = new SharedStreams("c", true, queue, Map.of("r", world), "a", context.scheduler());
        gate = new SinkGate(streams, "k", true);
        gate.opened(Optional.of(world));
        world.claims.put("first", ownership(0, 0, Ownership.HELD));
        streams.claimed("r", "first", world.claims.get("first"));
        gate.takeOver();
        assertThat(gate.admit(BACKLOG)).isEqualTo(new SinkGate.Write(5));
        gate.rolledBack();
    }

    @AfterEach
    void close() throws Exception {
        queue.close();
    }

    @Test
    void dropsTheBacklogOfAnEarlierEpochOnceThePartitionHasReturned() throws Exception {
        world.claims.put("first", ownership(0, Long.MAX_VALUE, 0));
        world.claims.put("third", ownership(2, 0, Ownership.HELD));
        streams.claimed("r", "third", world.claims.get("third"));
        gate.takeOver();

        assertThat(gate.admit(BACKLOG)).isEqualTo(new SinkGate.Skip(5));
    }

    @Test
    void readsTheRecordsAgainIfAResetHasErasedTheClaimOfAnHeir() throws Exception {
        world.recorded = List.of(new Delivery(LINEAGE, 1, List.of(new Range(0, 3)), List.of(), EventCounts.NONE, 0, 0));
        world.claims.put("first", ownership(0, Long.MAX_VALUE, Ownership.HELD));
        gate.opened(Optional.of(world));

        assertThat(gate.admit(BACKLOG)).isInstanceOf(SinkGate.Wait.class);
        gate.takeOver();
        assertThat(gate.admit(BACKLOG)).isEqualTo(new SinkGate.Skip(3));
    }

    private static Ownership ownership(long epoch, long begin, long limit) {
        return new Ownership(LINEAGE, epoch, begin, limit, List.of(), true, Map.of(), List.of());
    }

    /** Answers for the source and for the destination. */
    private static final class World implements SharedSource, SharedSource.Claims, CommitRecords {
        final Map<String, Ownership> claims = new HashMap<>();
        List<Delivery> recorded = List.of();

        @Override
        public String group() {
            return LINEAGE.group();
        }

        @Override
        public boolean recognizes(Span span) {
            return true;
        }

        @Override
        public Claims claims() {
            return this;
        }

        @Override
        public Map<String, Ownership> lookUp(Set<String> names) {
            return claims;
        }

        @Override
        public List<PartitionStatus> partitions() {
            return List.of();
        }

        @Override
        public void commit(List<Delivery> deliveries) {}

        @Override
        public List<Delivery> takeOver(List<Ownership> taken) {
            return recorded;
        }
    }
}
