package dev.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.Batch;
import dev.millrace.api.Span;
import dev.millrace.api.takeover.Gap;
import dev.millrace.api.takeover.Handover;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.api.takeover.PartitionStatus;
import dev.millrace.api.takeover.Predecessor;
import dev.millrace.api.takeover.SharedSource;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SourceHarness;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What members store in their claims, and what their sinks are told. The topic holds a, b and c. */
class KafkaClaimsTest extends KafkaFixture {
    private final List<Member> members = new ArrayList<>();
    private final SharedSource.Claims claims = source().shared().orElseThrow().claims();

    /** An agent whose sinks do what the test says. */
    private final class Member implements Handover {
        final SourceHarness reader = new SourceHarness();
        List<String> locations = List.of("at " + reader.agentId());
        Map<String, Long> delivered = Map.of();
        boolean isTakenOver;
        String stream;
        Ownership ownership;
        boolean isRevoked;

        Member() {
            reader.setHandover(this);
            members.add(this);
        }

        Member withSinkDown() {
            reader.stallSink();
            return this;
        }

        Member join(String... settings) throws IOException {
            ownership = null;
            reader.start(source(Components.with(List.of(EARLIEST), settings))).pollUntil(() -> ownership != null);
            return this;
        }

        Member readAndLeave(int events) throws IOException {
            reader.read(events);
            reader.close();
            return this;
        }

        Predecessor asPredecessor() {
            return new Predecessor(reader.agentId(), locations());
        }

        @Override
        public Map<String, List<String>> locations() {
            return Map.of("c1", locations);
        }

        @Override
        public void claimed(String name, Ownership claim) {
            stream = name;
            ownership = claim;
            isRevoked = false;
        }

        @Override
        public void revoked(Set<String> streams, Duration wait) {
            isRevoked |= streams.contains(stream);
        }

        @Override
        public boolean isTakenOver(String name) {
            return isTakenOver;
        }

        @Override
        public Map<String, Long> deliveredByChannel(String name) {
            return delivered;
        }

        @Override
        public Map<String, Long> receivedByChannel(String name) {
            return delivered;
        }
    }

    KafkaClaimsTest() {
        super(KafkaBroker.shared());
        send("a", "b", "c");
    }

    @AfterEach
    void closeAll() throws IOException {
        claims.close();
        for (Member member : members) {
            member.reader.close();
        }
    }

    private Ownership lookUp(String stream) throws IOException {
        return claims.lookUp(Set.of(stream)).get(stream);
    }

    private void removeBelow(long offset) throws Exception {
        kafka.admin()
                .deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(offset)))
                .all()
                .get();
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void predecessorsAddUpUntilAnHeirHasTakenOver(String name) throws Exception {
        String protocol = "kafka.consumer.group.protocol=" + name;
        Member first = new Member().withSinkDown().join(protocol).readAndLeave(3);
        assertThat(first.isRevoked).isTrue();
        assertThat(lookUp(first.stream)).isEqualTo(first.ownership);
        Member second = new Member().join(protocol).readAndLeave(3);
        Member third = new Member().join(protocol);

        assertThat(third.ownership)
                .returns(first.ownership.lineage(), Ownership::lineage)
                .returns(2L, Ownership::epoch)
                .returns(false, Ownership::clean)
                .returns(List.of(first.asPredecessor(), second.asPredecessor()), Ownership::predecessors);
        assertThat(lookUp(first.stream).limit()).isZero();
        assertThat(lookUp(third.stream)).isEqualTo(third.ownership);

        third.isTakenOver = true;
        third.reader.pollUntil(() -> lookUp(third.stream).predecessors().isEmpty());
        third.reader.close();
        assertThat(new Member().join(protocol).ownership)
                .returns(true, Ownership::clean)
                .returns(3L, Ownership::begin)
                .returns(List.of(third.asPredecessor()), Ownership::predecessors);
    }

    @Test
    void anOwnerThatResumesIsNoLongerReleased() throws Exception {
        Member owner = new Member().join().readAndLeave(3);
        String stream = owner.stream;
        assertThat(owner.join().stream).isEqualTo(stream);
        OffsetAndMetadata whenKilled = committed();
        owner.reader.close();
        commit(whenKilled);
        assertThat(new Member().join().ownership.clean()).isFalse();
    }

    @Test
    void anOwnerWhoseSinksMovedKeepsTheirFormerLocationsForItsHeir() throws Exception {
        Member owner = new Member().withSinkDown().join().readAndLeave(3);
        Predecessor before = owner.asPredecessor();
        owner.locations = List.of("elsewhere");
        owner.join().reader.close();
        assertThat(new Member().join().ownership.predecessors()).containsExactly(before, owner.asPredecessor());
    }

    @Test
    void theOffsetOfAFasterChannelIsInheritedUntilTheCommitPassesIt() throws Exception {
        Member first = new Member().withSinkDown();
        first.delivered = Map.of("fast", 2L, "slow", 0L);
        first.join().readAndLeave(3);
        new Member().withSinkDown().join().readAndLeave(3);
        Member third = new Member().join().readAndLeave(3);
        assertThat(third.ownership.deliveredByChannel()).isEqualTo(Map.of("fast", 2L));
        assertThat(lookUp(third.stream).deliveredByChannel()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "classic, session.timeout.ms=1500, heartbeat.interval.ms=200",
        "consumer, client.id=a, retry.backoff.ms=50"
    })
    void anExpelledMemberCannotOverwriteTheClaimOfAnHeirThatHasLeft(String name, String one, String other)
            throws Exception {
        String protocol = "kafka.consumer.group.protocol=" + name;
        Member zombie = new Member().withSinkDown();
        zombie.join(
                protocol,
                "kafka.consumer.max.poll.interval.ms=1500",
                "kafka.consumer." + one,
                "kafka.consumer." + other);
        zombie.reader.read(3);
        await().until(() -> kafka.admin()
                .describeConsumerGroups(List.of(topic))
                .all()
                .get()
                .get(topic)
                .members()
                .isEmpty());
        new Member().join(protocol).readAndLeave(3);
        OffsetAndMetadata ofHeir = committed();
        zombie.reader.resumeSink();
        zombie.reader.close();
        assertThat(committed()).isEqualTo(ofHeir);
    }

    @Test
    void whatRetentionRemovedIsReservedForTheLastOwnerThroughLaterEpochs() throws Exception {
        Member first = new Member().withSinkDown().join().readAndLeave(3);
        removeBelow(2);
        Member second = new Member().join().readAndLeave(1);
        Member third = new Member().join();
        List<Gap> gaps = List.of(new Gap(0, 2, "removed by retention"));
        assertThat(second.ownership).returns(2L, Ownership::begin).returns(gaps, Ownership::gaps);
        assertThat(second.reader.counter("EventLostCount").getCount()).isEqualTo(2);
        assertThat(lookUp(first.stream).limit()).isEqualTo(2);
        assertThat(lookUp(first.stream).predecessors()).contains(third.asPredecessor());
        assertThat(lookUp(second.stream).limit()).isZero();
        assertThat(claims.partitions())
                .containsExactly(new PartitionStatus(
                        partition.toString(),
                        Optional.of(first.ownership.lineage()),
                        3,
                        2,
                        3,
                        Stream.of(first, second, third)
                                .map(Member::asPredecessor)
                                .toList(),
                        gaps));
    }

    @Test
    void aGapInMidStreamIsClaimedAndHoldsTheCommitBehindTheBacklog() throws Exception {
        Member owner = new Member().withSinkDown().join().readAndLeave(3);
        send("d", "e");
        removeBelow(4);
        owner.join().readAndLeave(4);
        assertThat(owner.ownership.gaps()).containsExactly(new Gap(3, 4, "removed by retention"));
        assertThat(lookUp(owner.stream)).isEqualTo(owner.ownership);
        assertThat(committed().offset()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aResetBeginsALineageAndLeavesTheOldStreamHeld(boolean keepsMetadata) throws Exception {
        Member owner = new Member().join().readAndLeave(3);
        String stream = owner.stream;
        commit(new OffsetAndMetadata(1, keepsMetadata ? committed().metadata() : ""));
        assertThat(owner.join().reader.read(5)).containsExactly("a", "b", "c", "b", "c");
        assertThat(lookUp(stream).isLost()).isFalse();
        assertThat(lookUp(stream).lineage()).isNotEqualTo(owner.ownership.lineage());
    }

    @Test
    void afterItsOffsetsExpiredAGroupRepeatsNothingInAFasterChannel() throws Exception {
        Member owner = new Member().join().readAndLeave(3);
        String stream = owner.stream;
        kafka.admin().deleteConsumerGroups(List.of(topic)).all().get();
        assertThat(lookUp(stream)).returns(false, Ownership::isLost).returns(Long.MAX_VALUE, Ownership::begin);
        owner.delivered = Map.of("fast", 5L, "slow", 3L);
        assertThat(owner.join().ownership)
                .returns(3L, Ownership::begin)
                .returns(Map.of("fast", 5L), Ownership::deliveredByChannel)
                .doesNotReturn(lookUp(stream).lineage(), Ownership::lineage);
    }

    @Test
    void aStreamOfVersion1KeepsWhatItHadCommitted() throws Exception {
        String id = "millrace:old:5f3a9c0e12b4d678";
        Span span = new Span(partition + "@" + id, 0, 0, 3, "", Span.Kind.RETAINED);
        assertThat(source().shared().orElseThrow().recognizes(span)).isTrue();
        commit(new OffsetAndMetadata(2, id));
        Member upgraded = new Member().withSinkDown();
        upgraded.reader.put(Batch.marker(span));
        upgraded.join().reader.close();
        assertThat(committed().offset()).isEqualTo(2);
        assertThat(new Member().join().reader.read(1)).containsExactly("c");
        assertThat(lookUp(span.stream()).limit()).isEqualTo(2);
    }

    @Test
    void aStreamIsLostToAMemberOfVersion1AndToItsHeirs() throws Exception {
        Member first = new Member().withSinkDown().join().readAndLeave(3);
        removeBelow(1);
        commit(new OffsetAndMetadata(1, "millrace:old:5f3a9c0e12b4d678"));
        assertThat(lookUp(first.stream).limit()).isEqualTo(1);
        new Member().join();
        assertThat(lookUp(first.stream).limit()).isEqualTo(1);
    }

    @Test
    void aMemberOfVersion1InAnotherTopicOfTheSameNameTakesNothingOver() throws Exception {
        Member first = new Member().withSinkDown().join().readAndLeave(3);
        kafka.admin().deleteTopics(List.of(topic)).all().get();
        await().ignoreExceptions().untilAsserted(() -> kafka.createTopic(topic, 1));
        send("x");
        commit(new OffsetAndMetadata(0, "millrace:old:5f3a9c0e12b4d678"));
        assertThat(lookUp(first.stream).isLost()).isFalse();
    }

    @Test
    void aClaimShrinksToTheBrokersLimit(@TempDir Path folder) throws Exception {
        try (KafkaBroker strict = new KafkaBroker(folder, Scratch.port(), Map.of("offset.metadata.max.bytes", "300"))) {
            strict.createTopic(topic, 1);
            strict.send(topic, 1, List.of("x"));
            Member owner = new Member();
            owner.locations = Stream.generate(Scratch::name).limit(100).toList();
            owner.join("kafka.bootstrap.servers=" + strict.address()).readAndLeave(1);
            assertThat(strict.committed(topic)).isEqualTo(1);
        }
    }
}
