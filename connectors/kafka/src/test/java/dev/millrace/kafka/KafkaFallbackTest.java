package dev.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.BatchBuilder;
import dev.millrace.api.UnreachableException;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.FeatureUpdate;
import org.apache.kafka.clients.admin.UpdateFeaturesOptions;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings and clusters that rule transactions out. The broker checks ACLs, and speaks Kafka 3's transaction protocol. */
class KafkaFallbackTest extends KafkaSinkFixture {
    private static KafkaBroker strict;

    KafkaFallbackTest() {
        super(strict);
    }

    @BeforeAll
    static void startBroker(@TempDir Path folder) throws Exception {
        strict = new KafkaBroker(
                folder,
                Scratch.port(),
                Map.of(
                        "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                        "allow.everyone.if.no.acl.found", "true",
                        "auto.create.topics.enable", "false"));
        FeatureUpdate older = new FeatureUpdate((short) 1, FeatureUpdate.UpgradeType.SAFE_DOWNGRADE);
        strict.admin()
                .updateFeatures(Map.of("transaction.version", older), new UpdateFeaturesOptions())
                .all()
                .get();
    }

    @AfterAll
    static void stopBroker() {
        strict.close();
    }

    /** A resource that has an ACL permits nothing else. */
    private void allowOnly(AclOperation operation, ResourceType type, String name) throws Exception {
        AclBinding acl = new AclBinding(
                new ResourcePattern(type, name, PatternType.LITERAL),
                new AccessControlEntry("User:*", "*", operation, AclPermissionType.ALLOW));
        kafka.admin().createAcls(List.of(acl)).all().get();
        await().until(() ->
                !kafka.admin().describeAcls(acl.toFilter()).values().get().isEmpty());
    }

    private void assertFallsBack(String reason, String... settings) throws Exception {
        assertThat(sink(settings).probeRecords(agent.scope())).get().asString().contains(reason);
        agent.deliver(sink(settings), Events.of("a"));
        assertThat(agent.degraded).contains("events may repeat", reason);
        Sink required = sink(Components.with(List.of(settings), "kafka.transactions=required"));
        assertThatThrownBy(() -> required.open(agent)).hasMessageContainingAll("are required", reason);
    }

    @ParameterizedTest
    @CsvSource({"TRANSACTIONAL_ID, WRITE permission on the transactional id", "GROUP, READ permission on the groups"})
    void aMissingPermissionIsNamed(ResourceType type, String reason) throws Exception {
        allowOnly(AclOperation.DESCRIBE, type, "millrace-" + agent.owner());
        assertFallsBack(reason);
        assertThat(values()).containsExactly("a");
    }

    @Test
    void aUserWhoMayOnlyWriteTheTopicGoesOn() throws Exception {
        allowOnly(AclOperation.WRITE, ResourceType.TOPIC, topic);
        assertFallsBack("READ permission on the topic");
        allowOnly(AclOperation.READ, ResourceType.TOPIC, topic);
        agent.deliver(sink(), Events.of("b"));
        assertThat(agent.degraded).isEmpty();
        assertThat(values()).containsExactly("a", "b");
    }

    @Test
    void aTimeoutThatTheBrokersForbidIsARefusal() throws Exception {
        assertFallsBack("transaction.max.timeout.ms", "kafka.producer.transaction.timeout.ms=2000000000");
    }

    @Test
    void aCommitInDoubtIsResolvedAlthoughThePermissionIsGone() throws Exception {
        try (SinkWriter writer = sink().open(agent)) {
            agent.prepare(writer, "a");
            commit(writer);
        }
        allowOnly(AclOperation.DESCRIBE, ResourceType.TRANSACTIONAL_ID, "millrace-" + agent.owner());
        sink().open(agent).close();
        assertThat(agent.tookEffect).isTrue();

        Agent heir = new Agent();
        try (SinkWriter writer = sink().open(heir)) {
            takeOver(writer, new Lineage("g", "p", "i"), agent.asPredecessor(sink()), false);
        }
        assertThat(heir.degraded).contains("cannot fence");
    }

    @ParameterizedTest
    @ValueSource(strings = {"enable.idempotence=false", "retries=0"})
    void producerSettingsCanRuleTransactionsOut(String setting) throws Exception {
        Sink sink = sink(1, "kafka.producer." + setting, "kafka.producer.transactional.id=mine");
        agent.deliver(sink, Events.of("a"));
        assertThat(values()).containsExactly("a");
        assertThat(sink.isExactlyOnce()).isFalse();
        assertThat(agent.degraded).contains(setting);
        assertThatThrownBy(() -> sink("kafka.producer." + setting, "kafka.transactions=required"))
                .hasMessageContaining(setting);
    }

    @Test
    void fewerAcksAreRaisedAndKeepTransactions() throws Exception {
        try (SinkWriter writer = sink(1, "kafka.producer.acks=1").open(agent)) {
            assertThat(writer.records()).isPresent();
        }
    }

    @Test
    void forbiddenAndMissingTopicsCostOnlyTheirEvents() throws Exception {
        String forbidden = kafka.newTopic(1);
        allowOnly(AclOperation.DESCRIBE, ResourceType.TOPIC, forbidden);
        BatchBuilder events = new BatchBuilder();
        for (String number : Events.numbers(0, 20)) {
            events.add(number).add("forbidden").header("topic", forbidden);
        }
        events.add("missing").header("topic", "no-such-topic").add("20");
        agent.deliver(sink("kafka.producer.max.block.ms=1"), events.build(0));
        assertThat(values()).isEqualTo(Events.numbers(0, 21));
        assertThat(agent.deadLetters()).hasSize(21);
    }

    @Test
    void aClusterTooSmallForTheTransactionTopicRefusesUnlessACommitIsInDoubt(@TempDir Path folder) throws Exception {
        try (KafkaBroker small = new KafkaBroker(
                folder,
                Scratch.port(),
                Map.of("transaction.state.log.replication.factor", "3", "offsets.topic.replication.factor", "3"))) {
            small.createTopic(topic, 1);
            Sink sink = sink("kafka.bootstrap.servers=" + small.address(), "kafka.producer.max.block.ms=3000");
            agent.deliver(sink, Events.of("a"));
            assertThat(agent.degraded).contains("__transaction_state");
            assertThat(small.records(topic)).hasSize(1);

            agent.inDoubt = new Progress("kafka/1", List.of(List.of("one", "kafka:owner", small.address(), "true")));
            assertThatThrownBy(() -> sink.open(agent)).isInstanceOf(UnreachableException.class);
            assertThat(agent.tookEffect).isNull();
        }
    }
}
