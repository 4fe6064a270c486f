package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.millrace.agent.Agent;
import dev.millrace.agent.monitor.Status;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.Output;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SinkGroupsTest extends InProcessAgents {
    private static final List<String> LINES = Events.numbers(0, 2000);

    private Conf group(Output first, String... processor) throws IOException {
        return new Conf()
                .tail(log(LINES), "c1")
                .channel("c1", "memory")
                .files("k1", first, "c1")
                .files("k2", output("two"), "c1")
                .add("sinkgroups", "g1", Components.with(List.of("sinks=k1 k2"), processor));
    }

    @Test
    void failoverMovesOnAndComesBack() throws Exception {
        List<String> sent = new ArrayList<>(LINES);
        try (Agent agent = start(group(
                blocked("block"),
                "processor.type=failover",
                "processor.priority.k1=10",
                "processor.priority.k2=5",
                "processor.maxpenalty=100"))) {
            awaitCount(agent, "SINK.k2.EventDrainSuccessCount", LINES.size());
            Files.delete(folder.resolve("block"));
            await().atMost(Duration.ofSeconds(30)).until(() -> {
                sent.add(Integer.toString(sent.size()));
                log(sent.subList(sent.size() - 1, sent.size()));
                return output("block/out").bytes() > 0;
            });
            awaitCount(agent, "SOURCE.r1.EventAcceptedCount", sent.size());
        }
        assertThat(Stream.concat(output("two").finishedLines().stream(), output("block/out").finishedLines().stream()))
                .containsExactlyInAnyOrderElementsOf(sent);
    }

    @Test
    void aMendedSinkRecoversAndTakesOverWithoutAnotherEvent() throws Exception {
        try (Agent agent = start(group(blocked("block"), "processor.type=failover", "processor.maxpenalty=100"))) {
            awaitCount(agent, "SINK.k2.EventDrainSuccessCount", LINES.size());
            await().during(Duration.ofSeconds(1))
                    .until(() -> isStuck(agent) && standbys(agent).equals(List.of(1L, 0L)));

            Files.delete(folder.resolve("block"));
            await().until(() -> !isStuck(agent) && standbys(agent).equals(List.of(0L, 1L)));
            assertThat(count(agent, "SINK.k1.EventDrainSuccessCount")).isZero();
        }
    }

    @Test
    void aSinkIsNotMendedByAProbeThatNeverSawItsFault() throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.start();
        // The server takes connections, and answers every request with 404.
        try (Agent agent = start(new Conf()
                .tail(log(LINES), "c1")
                .channel("c1", "memory")
                .sink(
                        "k1",
                        "http",
                        "c1",
                        "endpoint=http://127.0.0.1:" + server.getAddress().getPort())
                .files("k2", output("two"), "c1")
                .add("sinkgroups", "g1", "sinks=k1 k2", "processor.type=failover"))) {
            awaitCount(agent, "SINK.k2.EventDrainSuccessCount", LINES.size());
            await().during(Duration.ofSeconds(3)).until(() -> isStuck(agent));
        } finally {
            server.stop(0);
        }
    }

    private static boolean isStuck(Agent agent) {
        return !Status.of(agent).troubles().isEmpty();
    }

    private static List<Long> standbys(Agent agent) {
        return List.of(count(agent, "SINK.k1.Standby"), count(agent, "SINK.k2.Standby"));
    }

    @Test
    void aBalancingGroupSharesTheEvents() throws Exception {
        try (Agent agent = start(group(output("one"), "processor.type=load_balance"))) {
            awaitCount(agent, "CHANNEL.c1.EventTakeSuccessCount", LINES.size());
        }
        assertThat(output("one").finishedLines()).hasSizeBetween(500, 1500);
        assertThat(Stream.concat(output("one").finishedLines().stream(), output("two").finishedLines().stream()))
                .containsExactlyInAnyOrderElementsOf(LINES);
    }

    @Test
    void aBalancingGroupGoesOnWithoutAFailedSink() throws Exception {
        try (Agent agent = start(group(blocked("block"), "processor.type=load_balance", "processor.backoff=true"))) {
            awaitCount(agent, "SINK.k2.EventDrainSuccessCount", LINES.size());
            await().during(Duration.ofSeconds(1))
                    .until(() -> Status.of(agent).troubles().toString().contains("sink k1"));
        }

        assertThat(output("two").finishedLines()).containsExactlyInAnyOrderElementsOf(LINES);
    }
}
