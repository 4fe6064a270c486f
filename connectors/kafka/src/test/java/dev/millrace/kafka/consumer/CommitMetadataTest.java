package dev.millrace.kafka.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.takeover.Gap;
import dev.millrace.api.takeover.Predecessor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommitMetadataTest {
    private static final TopicIdentity TOPIC = new TopicIdentity("cluster", "topic");
    private static final String VERSION_2 =
            "millrace/2 7 millrace:b:5f3a:1:3bb20f89 cluster topic eJxjYAADdiBmTAIRQMyUbAgRBfMYE1GEQSypjJS0Yit9/bw8/dcL57zavkM/PjczJ6coMTkVrg1hCCdUBASYGRD2iRSl5uaXpaYoJFUqFKWWpOaVZObnIamFAXYApRAWYw==";

    private final Random random = new Random(1);

    private static Optional<Claim> parse(long offset, String metadata) {
        return CommitMetadata.parse(new OffsetAndMetadata(offset, metadata));
    }

    private static Predecessor agent(String id, List<String> locations) {
        return new Predecessor(id, Map.of("c1", locations));
    }

    private List<String> randomLocations(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> "hdfs://nn/" + Long.toHexString(random.nextLong()) + "/_millrace")
                .toList();
    }

    private static Claim first(Predecessor owner) {
        return Claim.first(new StreamId(owner.agentId(), "5f3a", 0, TOPIC.digest()), TOPIC, 0, Owners.first(owner));
    }

    private static Claim storedAndRead(Claim claim, int limit) {
        String text = CommitMetadata.of(claim, limit).forOffset(Long.MAX_VALUE);
        assertThat(text.length()).isLessThanOrEqualTo(limit);
        return parse(Long.MAX_VALUE, text).orElseThrow();
    }

    @Test
    void version2Opens() {
        Predecessor last = agent("a", List.of("hdfs://nn/로그/_millrace"));
        Predecessor heir = agent("b", List.of());
        Claim claim = new Claim(
                new StreamId("b", "5f3a", 1, TOPIC.digest()),
                TOPIC,
                7,
                new Owners(heir, List.of(last), false, false),
                Map.of("c1", 9L),
                List.of(new Gap(3, 7, "removed by retention")),
                List.of(new Claim.Reservation(0, 7)));
        assertThat(first(last).withDelivered(Map.of("c1", 9L, "c2", 3L), 3).passedTo(heir, TOPIC, 3, 7))
                .isEqualTo(claim);
        assertThat(storedAndRead(claim, 4096)).isEqualTo(claim);
        assertThat(parse(7, VERSION_2)).contains(claim);
    }

    @Test
    void aCommitThatAnotherProgramChangedHasNoClaim() {
        assertThat(parse(6, VERSION_2)).isEmpty();
        assertThat(parse(7, VERSION_2.replace("millrace/2", "millrace/3"))).isEmpty();
        for (int length = 0; length < VERSION_2.length() - 4; length++) {
            assertThat(parse(7, VERSION_2.substring(0, length))).isEmpty();
        }
    }

    @Test
    void ownersWithTheSameLocationsShareThem() {
        List<String> locations = randomLocations(50);
        Claim claim = first(agent("0", locations));
        for (int i = 1; i < 20; i++) {
            claim = claim.passedTo(agent("" + i, locations), TOPIC, 0, 0);
        }
        assertThat(storedAndRead(claim, 4096)).isEqualTo(claim);
    }

    @ParameterizedTest
    @ValueSource(ints = {4096, 1024})
    void predecessorsAreDroppedFromTheMiddle(int limit) {
        Claim claim = first(agent("0", randomLocations(5)));
        for (int i = 1; i <= 100; i++) {
            claim = claim.passedTo(agent("" + i, randomLocations(5)), TOPIC, 2L * i, 2L * i + 1);
        }
        List<Predecessor> all = claim.owners().predecessors();
        Claim read = storedAndRead(claim, limit);
        assertThat(read.owners().owner()).isEqualTo(claim.owners().owner());
        assertThat(read.owners().predecessors()).startsWith(all.get(0)).endsWith(all.get(99));
        assertThat(read.limitOf(new StreamId("99", "5f3a", 99, TOPIC.digest()))).isEqualTo(201);
    }

    @Test
    void locationsThatCannotFitAreLeftOut() {
        Claim claim = first(agent("a", randomLocations(1000))).passedTo(agent("b", List.of()), TOPIC, 0, 0);
        assertThat(CommitMetadata.of(claim, 4096).isWhole()).isFalse();
        assertThat(storedAndRead(claim, 4096).owners().all())
                .map(Predecessor::agentId)
                .containsExactly("a", "b");
    }
}
