package dev.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.Batch;
import dev.millrace.api.Span;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SourceHarness;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the source reads from after Kafka has changed, under {@code auto.offset.reset = latest}. */
class KafkaPositionsTest extends KafkaFixture {
    private static final String NO_AUTO_CREATE = "kafka.consumer.allow.auto.create.topics=false";

    KafkaPositionsTest() {
        super(KafkaBroker.shared());
    }

    /** Starts the group after one record, and reads the two that follow. */
    private void readAAndB(String... settings) throws Exception {
        send("before the group");
        start(settings).pollUntil(() -> committed() != null);
        send("a", "b");
        assertThat(harness.read(2)).containsExactly("a", "b");
    }

    private void expireOffsets() throws Exception {
        kafka.admin().deleteConsumerGroups(List.of(topic)).all().get();
    }

    private void recreateTopic() throws Exception {
        kafka.admin().deleteTopics(List.of(topic)).all().get();
        await().ignoreExceptions().untilAsserted(() -> kafka.createTopic(topic, 1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"latest", "earliest", "none", "by_duration:PT0S"})
    void expiredOffsetsGiveWayToTheStoredPosition(String reset) throws Exception {
        readAAndB();
        harness.close();
        expireOffsets();
        send("c");

        assertThat(start("kafka.consumer.auto.offset.reset=" + reset).read(3)).containsExactly("a", "b", "c");
    }

    @Test
    void withoutAnyPositionNoneIsAnError() {
        assertThatThrownBy(() -> start("kafka.consumer.auto.offset.reset=none").read(1))
                .hasMessageContaining("the group has no offset for " + partition);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anAddedPartitionIsReadWhole(boolean keepsState) throws Exception {
        readAAndB();
        harness.close();
        kafka.admin()
                .createPartitions(Map.of(topic, NewPartitions.increaseTo(2)))
                .all()
                .get();
        await().until(() -> kafka.admin()
                        .describeTopics(List.of(topic))
                        .allTopicNames()
                        .get()
                        .get(topic)
                        .partitions()
                        .size()
                == 2);
        kafka.send(topic, 2, List.of("c", "d"));

        try (SourceHarness next = keepsState ? harness : new SourceHarness()) {
            int before = next.bodies().size();
            assertThat(next.start(source()).read(before + 2).subList(before, before + 2))
                    .containsExactlyInAnyOrder("c", "d");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aTopicCreatedAgainUnderARunningSourceIsReadWholeAndOnce(String protocol) throws Exception {
        readAAndB(NO_AUTO_CREATE, "kafka.consumer.group.protocol=" + protocol);
        recreateTopic();
        send("c", "d", "e", "f", "g");

        assertThat(harness.read(7)).containsExactly("a", "b", "c", "d", "e", "f", "g");
        assertThat(harness.positions()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTopicCreatedAgainUnderAStoppedSourceIsReadWhole(boolean lateCommit) throws Exception {
        readAAndB();
        harness.close();
        OffsetAndMetadata old = committed();
        recreateTopic();
        send("c", "d", "e", "f");
        if (lateCommit) {
            commit(old);
        }

        assertThat(start().read(6)).containsExactly("a", "b", "c", "d", "e", "f");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aNewTopicThatMatchesThePatternIsReadWhole(boolean othersMatch) throws Exception {
        String pattern = "kafka.topics.regex=" + topic + (othersMatch ? ".*" : "-new");
        send("before the group");
        start(pattern).pollUntil(() -> !harness.positions().isEmpty());
        harness.close();
        kafka.createTopic(topic + "-new", 1);
        kafka.send(topic + "-new", 1, List.of("a", "b"));

        assertThat(start(pattern).read(2)).containsExactly("a", "b");
    }

    @Test
    void membersThatStartTogetherAllBeginAtTheEnd() throws Exception {
        send("before the group");
        try (SourceHarness late = new SourceHarness()) {
            late.start(source()).pollUntil(() -> !late.positions().isEmpty());
            start().pollUntil(() -> committed() != null);
            harness.close();
            send("a");

            assertThat(late.read(1)).containsExactly("a");
        }
    }

    @Test
    void anotherGroupIdStartsAfresh() throws Exception {
        readAAndB();

        assertThat(start("kafka.consumer.group.id=other-" + topic, EARLIEST).read(5))
                .containsExactly("a", "b", "before the group", "a", "b");
    }

    @Test
    void onAMirrorTheTranslatedOffsetWinsOverTheStoredPosition(@TempDir Path folder) throws Exception {
        readAAndB();
        harness.close();
        try (KafkaBroker mirror = new KafkaBroker(folder, Scratch.port(), Map.of())) {
            mirror.createTopic(topic, 1);
            mirror.send(topic, 1, List.of("b", "c", "d", "e"));
            mirror.admin()
                    .alterConsumerGroupOffsets(
                            topic,
                            Map.of(
                                    partition,
                                    new OffsetAndMetadata(1, committed().metadata())))
                    .all()
                    .get();

            assertThat(start("kafka.bootstrap.servers=" + mirror.address()).read(5))
                    .containsExactly("a", "b", "c", "d", "e");
            harness.close();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void positionsAndCommitsOfVersion1Resume(boolean hasCommit) throws Exception {
        send("a", "b", "c", "d");
        String id = "millrace:" + harness.agentId() + ":5f3a9c0e12b4d678";
        harness.put(Batch.marker(new Span(partition + "@" + id, 0, 0, 3, "", Span.Kind.RETAINED)));
        if (hasCommit) {
            commit(new OffsetAndMetadata(1, id));
        }

        assertThat(start().read(1)).containsExactly("d");
        assertThat(harness.positions())
                .singleElement()
                .returns(hasCommit, at -> at.stream().endsWith(id));
    }

    @Test
    void aCheckpointOfVersion2KeepsItsLeaderEpoch() throws Exception {
        send("a", "b", "c", "d");
        String identity = kafka.admin().describeCluster().clusterId().get() + " "
                + kafka.admin()
                        .describeTopics(List.of(topic))
                        .allTopicNames()
                        .get()
                        .get(topic)
                        .topicId();
        String id = "millrace:" + harness.agentId() + ":5f3a9c0e12b4d678";
        String note = "kafka-2 " + identity + " 3 0:-1,1:0 " + topic;
        harness.put(Batch.marker(new Span(partition + "@" + id, 0, 0, 3, note, Span.Kind.RETAINED)));
        commit(new OffsetAndMetadata(1, id));

        assertThat(start().read(1)).containsExactly("d");
        harness.close();
        assertThat(committed().metadata()).startsWith("millrace/2 4 " + id + " " + identity);
        assertThat(committed().leaderEpoch()).contains(0);
    }
}
