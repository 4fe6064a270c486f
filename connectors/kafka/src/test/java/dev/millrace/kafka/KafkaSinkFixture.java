package dev.millrace.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.OffsetRanges.Range;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.EventCounts;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.api.takeover.Predecessor;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.SinkHarness;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A topic of one partition, and agents whose sinks write to it. */
abstract class KafkaSinkFixture {
    final KafkaBroker kafka;
    final String topic;
    final Agent agent = new Agent();

    /** The runtime's side of one sink, which a test can stop between the steps of a commit. */
    static final class Agent extends SinkHarness {
        Progress inDoubt;
        Boolean tookEffect;
        String degraded = "";

        @Override
        public Optional<Progress> inDoubt() {
            return Optional.ofNullable(inDoubt);
        }

        @Override
        public void resolve(boolean outcome) {
            tookEffect = inDoubt == null ? tookEffect : Boolean.valueOf(outcome);
            inDoubt = null;
        }

        @Override
        public void degraded(String reason) {
            degraded = reason;
        }

        void prepare(SinkWriter writer, String... bodies) throws Exception {
            writer.write(Events.of(bodies));
            inDoubt = writer.prepare();
        }

        Predecessor asPredecessor(Sink sink) {
            String own = sink.recordLocation(scope()).orElseThrow();
            return new Predecessor(agentId(), Map.of("", List.of("hdfs://elsewhere/_millrace", own)));
        }
    }

    KafkaSinkFixture(KafkaBroker kafka) {
        this.kafka = kafka;
        topic = kafka.newTopic(1);
    }

    Sink sink(String... settings) {
        return sink(0, settings);
    }

    Sink sink(int warnings, String... settings) {
        List<String> basics = List.of(
                "kafka.bootstrap.servers=" + kafka.address(),
                "kafka.topic=" + topic,
                "kafka.producer.retry.backoff.ms=10");
        return Components.createWithWarnings(warnings, Sink.class, "kafka", Components.with(basics, settings));
    }

    List<String> values() {
        return kafka.records(topic).stream()
                .map(record -> new String(record.value(), UTF_8))
                .toList();
    }

    static void commit(SinkWriter writer, Delivery... deliveries) throws Exception {
        writer.records().orElseThrow().commit(List.of(deliveries));
    }

    static Delivery delivery(Lineage lineage, long from, long to) {
        return new Delivery(lineage, 1, List.of(new Range(from, to)), List.of(), EventCounts.NONE, 0, 0);
    }

    static List<Delivery> takeOver(SinkWriter heir, Lineage lineage, Predecessor from, boolean clean) throws Exception {
        return heir.records()
                .orElseThrow()
                .takeOver(List.of(
                        new Ownership(lineage, 2, 0, Ownership.HELD, List.of(from), clean, Map.of(), List.of())));
    }
}
