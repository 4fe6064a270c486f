package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.agent.Agent;
import dev.millrace.agent.config.ConfigLoader;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.monitor.Status;
import dev.millrace.api.Batch;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.takeover.CommitRecords;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Ownership;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** A sink that is alone on its channel counts as stuck for as long as the cause of its failure remains, and no longer. */
class MendedSinkTest extends InProcessAgents {
    private static final Duration INTERVAL = Duration.ofSeconds(100);

    private final ShiftedTime time = new ShiftedTime();

    private Conf orders() throws IOException {
        Files.writeString(
                folder.resolve("records.yml"), "parser: {type: jsonl, columns: [{name: shop, type: string}]}");
        List<String> lines = new ArrayList<>(Collections.nCopies(2000, "{\"shop\":\"good\"}"));
        lines.add("{\"shop\":\"bad\"}");
        return new Conf().tail(log(lines), "c1").channel("c1", "memory", "capacity=10000");
    }

    private static boolean isStuck(Agent agent) {
        return !Status.of(agent).troubles().isEmpty();
    }

    /** The sink fails at its first commit, and the test ends long before a second one is due. */
    private void assertStuckUntilDeleted(Agent agent, Path obstacle) throws IOException {
        awaitCount(agent, "SINK.k1.OpenFileCount", 2);
        time.advance(INTERVAL);
        await().until(() -> isStuck(agent));
        await().pollInterval(Duration.ofMillis(5))
                .failFast(() -> !isStuck(agent))
                .until(() -> count(agent, "SINK.k1.EventWriteFail") >= 4);

        assertThat(count(agent, "CHANNEL.c1.ChannelCapacityUsed")).isEqualTo(2001);

        Files.delete(obstacle);
        await().until(() -> !isStuck(agent));
        assertThat(count(agent, "SINK.k1.EventDrainSuccessCount")).isEqualTo(2001);
    }

    @Test
    void parquetRecoversLongBeforeItsFilesAreDue() throws Exception {
        Conf conf = orders().sink(
                        "k1",
                        "hdfs",
                        "c1",
                        "hdfs.path=" + blocked("block").uri() + "/shop=%{shop}",
                        "hdfs.fileType=Parquet",
                        "records=" + folder.resolve("records.yml"),
                        "hdfs.rollInterval=" + INTERVAL.toSeconds());
        try (Agent agent = start(conf, folder, time)) {
            assertStuckUntilDeleted(agent, folder.resolve("block"));
        }
    }

    @Test
    void icebergStaysStuckWhileOnePartitionFailsAndThenRecovers() throws Exception {
        Path obstacle = Files.createFile(
                Files.createDirectories(folder.resolve("lake/shop/orders/data")).resolve("shop=bad"));
        Conf conf = orders().sink(
                        "k1",
                        "iceberg",
                        "c1",
                        "table=shop.orders",
                        "partitionBy=shop",
                        "catalog.warehouse=" + folder.resolve("lake"),
                        "records=" + folder.resolve("records.yml"),
                        "commitInterval=" + INTERVAL.toSeconds());
        try (Agent agent = start(conf, folder, time)) {
            assertStuckUntilDeleted(agent, obstacle);
        }
    }

    /** Loses the answer to its commit, and learns at its next opening that the commit took effect. */
    private static final class Unanswered implements SinkWriter, CommitRecords {
        @Override
        public void write(Batch batch) {}

        @Override
        public Optional<CommitRecords> records() {
            return Optional.of(this);
        }

        @Override
        public void commit(List<Delivery> deliveries) throws IOException {
            throw new IOException("no answer");
        }

        @Override
        public List<Delivery> takeOver(List<Ownership> streams) {
            return List.of();
        }
    }

    @Test
    void aCommitThatTookEffectEndsTheTroubleWithoutAnotherEvent() throws Exception {
        Sink sink = context -> {
            context.resolve(true);
            return new Unanswered();
        };
        Path conf = new Conf()
                .tail(log(List.of("one")), "c1")
                .channel("c1", "memory")
                .sink("k1", "null", "c1")
                .writeIn(folder);
        Topology plain = ConfigLoader.load(List.of(conf), "a1", Registry.load(), new Problems())
                .orElseThrow();
        Topology topology = new Topology(
                "a1", plain.sources(), plain.channels(), List.of(new Topology.SinkNode("k1", "mine", "", sink, "c1")));
        try (Agent agent = Agent.start(topology, Registry.load(), folder.resolve("state"))) {
            awaitCount(agent, "SINK.k1.EventDrainSuccessCount", 1);
            assertThat(count(agent, "SINK.k1.EventWriteFail")).isOne();
            await().until(() -> !isStuck(agent));
        }
    }
}
