package dev.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.BatchBuilder;
import dev.millrace.api.Scheduler;
import dev.millrace.api.UnreachableException;
import dev.millrace.api.sink.Finisher;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.FencedException;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.api.takeover.Predecessor;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.KafkaBroker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;

/** A writer that is left open stands for a killed or frozen agent, since closing one would abort its transaction. */
class KafkaTransactionsTest extends KafkaSinkFixture {
    private final Lineage lineage = new Lineage("group", "clicks-0", "first");

    KafkaTransactionsTest() {
        super(KafkaBroker.shared());
    }

    @Test
    void aCrashAtEachStepIsResolvedTheWayThatItWent() throws Exception {
        try (SinkWriter first = sink().open(agent)) {
            first.write(Events.of("only written"));
            try (SinkWriter second = sink().open(agent)) {
                agent.prepare(second, "only prepared");
                try (SinkWriter third = sink().open(agent)) {
                    assertThat(agent.tookEffect).isFalse();
                    assertThatThrownBy(() -> commit(second)).isInstanceOf(FencedException.class);
                    agent.prepare(third, "committed");
                    commit(third);
                    agent.deliver(sink(), Events.of("after"));
                    assertThat(agent.tookEffect).isTrue();
                }
            }
            assertThatThrownBy(first::prepare).isInstanceOf(FencedException.class);
        }
        assertThat(values()).containsExactly("committed", "after");
        assertThat(agent.degraded).isEmpty();
    }

    @Test
    @SuppressWarnings("removal")
    void aRecordInAnOpenTransactionIsAwaitedAndNotTakenForAbsent() throws Exception {
        String group = "millrace-" + agent.owner();
        TopicPartition key = new TopicPartition(topic, 0);
        try (SinkWriter writer = sink().open(agent)) {
            agent.prepare(writer, "a");
            commit(writer);
        }
        Progress doubt = agent.inDoubt;
        sink("kafka.transactions=off").open(agent).close();
        assertThat(agent.tookEffect).isTrue();
        agent.inDoubt = doubt;
        try (var other = new KafkaProducer<>(
                Map.<String, Object>of("bootstrap.servers", kafka.address(), "transactional.id", topic),
                new ByteArraySerializer(),
                new ByteArraySerializer())) {
            other.initTransactions();
            other.beginTransaction();
            other.sendOffsetsToTransaction(Map.of(key, new OffsetAndMetadata(9)), new ConsumerGroupMetadata(group));
            assertThatThrownBy(() -> sink("kafka.producer.max.block.ms=1").open(agent))
                    .isInstanceOf(UnreachableException.class)
                    .hasMessageContaining("still open");
            assertThat(agent.inDoubt).isEqualTo(doubt);
            other.commitTransaction();
        }
        assertThatThrownBy(() -> sink().open(agent)).hasMessageContaining("another program");
    }

    @Test
    void theFinisherOfARemovedSinkFencesItAndFindsTheOutcome() throws Exception {
        try (SinkWriter writer = sink().open(agent)) {
            agent.prepare(writer, "a");
            commit(writer);
            Progress committed = agent.inDoubt;
            agent.prepare(writer, "b");
            Finisher finisher = Components.create(Finisher.class, committed.format());
            assertThat(finisher.tookEffect(agent.inDoubt, Scheduler.system())).isFalse();
            assertThat(finisher.tookEffect(committed, Scheduler.system())).isTrue();
            assertThat(values()).containsExactly("a");
        }
    }

    @Test
    void anHeirFencesUnlessTheHandoverWasCleanAndReadsARecordOfSeveralParts() throws Exception {
        List<Delivery> all = new ArrayList<>(IntStream.range(0, 500)
                .mapToObj(i -> delivery(
                        new Lineage("group", "other-" + i, UUID.randomUUID().toString()), i, 9999))
                .toList());
        Predecessor former = agent.asPredecessor(sink());
        try (SinkWriter zombie = sink().open(agent);
                SinkWriter heir = sink().open(new Agent())) {
            agent.prepare(zombie, "a");
            commit(zombie, all.toArray(Delivery[]::new));
            assertThat(takeOver(heir, lineage, former, true)).isEmpty();
            agent.prepare(zombie, "b");
            commit(zombie, delivery(lineage, 0, 1));
            agent.prepare(zombie);
            commit(zombie, delivery(lineage, 1, 2));
            agent.prepare(zombie, "c");

            assertThat(takeOver(heir, lineage, former, false)).containsExactly(delivery(lineage, 0, 2));
            assertThat(values()).containsExactly("a", "b");
            assertThatThrownBy(() -> commit(zombie, delivery(lineage, 2, 3))).isInstanceOf(FencedException.class);
            // A fenced writer can still take over, and a sink's next writer keeps its record.
            assertThat(takeOver(zombie, lineage, new Agent().asPredecessor(sink()), false))
                    .hasSize(1);
        }
        agent.deliver(sink());
        all.add(delivery(lineage, 0, 2));
        assertThat(sink().audit(agent.scope(), List.of(former))).isEqualTo(all);
        assertThat(kafka.committed("millrace-" + agent.owner() + ".2")).isPositive();
    }

    @Test
    void agentsMayUseOneConfiguredIdInTurnButNotAtOnce() throws Exception {
        String id = "kafka.producer.transactional.id=my id:" + topic;
        Sink sink = sink(id);
        Agent next = new Agent();
        try (SinkWriter first = sink(id).open(agent)) {
            agent.prepare(first, "a");
            commit(first, delivery(lineage, 0, 1));
            agent.prepare(first, "b");
            try (SinkWriter second = sink.open(next)) {
                assertThat(sink.probeRecords(new Agent().scope())).isEmpty();
                assertThat(takeOver(second, lineage, agent.asPredecessor(sink), false))
                        .hasSize(1);
                next.prepare(second, "c");
                commit(second);
            }
        }
        assertThat(values()).containsExactly("a", "c");
        for (int round = 1; round <= 3; round++) {
            try (SinkWriter writer = sink.open(next)) {
                sink(id).open(agent).close();
                assertThatThrownBy(() -> commit(writer))
                        .isExactlyInstanceOf(round < 3 ? FencedException.class : IOException.class)
                        .hasMessageContaining(round < 3 ? "has fenced" : "keep fencing each other");
            }
        }
    }

    @Test
    void aSinkWhoseEventsNameTheirTopicsStillKeepsItsRecord() throws Exception {
        Sink sink = sink("kafka.topic=%{to}");
        try (SinkWriter writer = sink.open(agent)) {
            writer.write(new BatchBuilder().add("a").header("to", topic).build(0));
            agent.inDoubt = writer.prepare();
            commit(writer);
        }
        // The record then moves to another key.
        sink().open(agent).close();
        assertThat(agent.tookEffect).isTrue();
        assertThat(values()).containsExactly("a");
    }

    @Test
    void closingAWriterAbortsItsTransaction() throws Exception {
        try (SinkWriter writer = sink().open(agent)) {
            agent.prepare(writer, "a");
        }
        assertThat(kafka.admin()
                        .describeTransactions(List.of("millrace-" + agent.owner()))
                        .all()
                        .get()
                        .values())
                .singleElement()
                .satisfies(transaction ->
                        assertThat(transaction.state().toString()).contains("Abort"));
    }

    @Test
    void version1OfTheRecordIsRead() throws Exception {
        String stored =
                "millrace-commit/1 1 eJxjYM7PS2VgYGBkYE0vyi8tYOBIzslMzi7WNWBgTcssKi5hgABGBgSAsZmhNCtM4j8UMBAEAIyuEIY=";
        kafka.admin()
                .alterConsumerGroupOffsets(
                        "millrace-" + agent.owner(),
                        Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(7, stored)))
                .all()
                .get();
        agent.inDoubt = new Progress("kafka/1", List.of(List.of("one", "kafka:" + agent.owner(), "host:9092", "true")));
        sink().open(agent).close();
        assertThat(agent.tookEffect).isTrue();
        assertThat(sink().audit(agent.scope(), List.of(agent.asPredecessor(sink()))))
                .containsExactly(delivery(lineage, 3, 5));
    }
}
