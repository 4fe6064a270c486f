package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.millrace.agent.Agent;
import dev.millrace.agent.flow.RuntimeMetrics;
import dev.millrace.agent.monitor.Status;
import dev.millrace.api.ComponentKind;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The metrics account for every event, as docs/monitoring.md says. */
class AccountingTest extends InProcessAgents {
    private static List<Long> counts(Agent agent, String component, String... names) {
        return Stream.of(names)
                .map(name -> count(agent, component + "." + name + "Count"))
                .toList();
    }

    private static long sum(Agent agent, String component, String... names) {
        return counts(agent, component, names).stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    private static void assertChannelAddsUp(Agent agent, String channel, String sink) {
        await().untilAsserted(() -> assertThat(sum(agent, "CHANNEL." + channel, "EventRestored", "EventPutSuccess"))
                .isEqualTo(count(agent, "CHANNEL." + channel + ".ChannelSize")
                        + sum(agent, "CHANNEL." + channel, "EventDuplicate", "EventLost")
                        + sum(agent, "SINK." + sink, "EventDrainSuccess", "DeadLetter", "EventSkip")));
    }

    private static List<String> lines(String kind, int count) {
        return Events.numbers(0, count).stream()
                .map(number -> kind + " " + number)
                .toList();
    }

    /** An endpoint that takes every body but those that begin with "bad". */
    private static HttpServer endpoint() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", request -> {
            try (request) {
                boolean bad = new String(request.getRequestBody().readAllBytes(), UTF_8).startsWith("bad");
                request.sendResponseHeaders(bad ? 400 : 200, -1);
            }
        });
        server.start();
        return server;
    }

    @Test
    void everyEventOfAFanOutIsCountedWhereItEnds() throws Exception {
        List<String> lines = new ArrayList<>();
        Map.of("good", 11, "bad", 2, "both", 30, "debug", 7, "stray", 5)
                .forEach((kind, count) -> lines.addAll(lines(kind, count)));
        lines.sort(Comparator.comparing(line -> line.substring(line.indexOf(' '))));
        HttpServer endpoint = endpoint();
        try (Agent agent = start(new Conf()
                .tail(
                        log(lines),
                        "c1 c2",
                        "interceptors=drop kind",
                        "interceptors.drop.type=regex_filter",
                        "interceptors.drop.regex=^debug",
                        "interceptors.drop.excludeEvents=true",
                        "interceptors.kind.type=regex_extractor",
                        "interceptors.kind.regex=^([a-z]+)",
                        "interceptors.kind.serializers=s",
                        "interceptors.kind.serializers.s.name=kind",
                        "selector.type=multiplexing",
                        "selector.header=kind",
                        "selector.mapping.good=c1",
                        "selector.mapping.bad=c1",
                        "selector.mapping.both=c1",
                        "selector.optional.both=c2")
                .channel("c1", "file", "dataDirs=" + folder.resolve("1"), "checkpointDir=" + folder.resolve("1"))
                .channel("c2", "memory", "capacity=10", "transactionCapacity=10", "keep-alive=0")
                .sink(
                        "k1",
                        "http",
                        "c1",
                        "endpoint=http://127.0.0.1:" + endpoint.getAddress().getPort())
                .files("k2", blocked("block"), "c2"))) {
            awaitCount(agent, "CHANNEL.c1.EventTakeSuccessCount", 43);
            awaitCount(agent, "SOURCE.r1.OptionalChannelSkipCount", 1);

            assertThat(counts(agent, "SOURCE.r1", "EventReceived", "EventFiltered", "EventUnrouted", "DeadLetter"))
                    .containsExactly(55L, 7L, 5L, 0L);
            assertThat(counts(agent, "SINK.k1", "EventDrainSuccess", "DeadLetter"))
                    .containsExactly(41L, 2L);
            assertThat(count(agent, "CHANNEL.c2.EventPutSuccessCount")
                            + count(agent, "SOURCE.r1.OptionalChannelSkipCount"))
                    .isEqualTo(30);
            assertChannelAddsUp(agent, "c1", "k1");
            assertChannelAddsUp(agent, "c2", "k2");
            // These commits may take less than a millisecond in all, so only the presence of their times is certain.
            await().untilAsserted(() -> assertThat(Status.of(agent).parts())
                    .anyMatch(part -> part.id().name().equals("k1")
                            && part.metrics().containsKey(RuntimeMetrics.COMMIT_MILLIS)
                            && part.value(RuntimeMetrics.LAST_COMMIT_MILLIS)
                                    <= part.value(RuntimeMetrics.COMMIT_MILLIS)));
            assertThat(count(
                            agent,
                            "SINK.k2."
                                    + RuntimeMetrics.throughput(ComponentKind.SINK)
                                            .name()))
                    .isZero();
        } finally {
            endpoint.stop(0);
        }
    }

    @Test
    void deadLettersOfASourceAndOfItsInterceptorCountAsReceivedAndNotAsFiltered() throws Exception {
        int port = Scratch.port();
        try (Agent agent = start(new Conf()
                .source(
                        "r1",
                        "netcat",
                        "c1",
                        "bind=127.0.0.1",
                        "port=" + port,
                        "max-line-length=20",
                        "interceptors=i1",
                        "interceptors.i1.type=json",
                        "interceptors.i1.invalid=dead_letter")
                .channel("c1", "memory"))) {
            await().ignoreException(ConnectException.class).untilAsserted(() -> {
                try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
                    socket.getOutputStream().write(("{}\nno JSON\n{}\n" + "x".repeat(30) + "\n").getBytes(UTF_8));
                    awaitCount(agent, "SOURCE.r1.DeadLetterCount", 2);
                }
            });
            await().untilAsserted(() -> assertThat(
                            counts(agent, "SOURCE.r1", "EventReceived", "DeadLetter", "EventFiltered", "EventUnrouted"))
                    .containsExactly(4L, 2L, 0L, 0L));
            awaitCount(agent, "CHANNEL.c1.EventPutSuccessCount", 2);
        }
    }

    @Test
    void theEventsOfARefusedRequestAreCounted() throws Exception {
        Poster poster = new Poster();
        try (Agent agent = start(new Conf()
                .source("r1", "http", "c1", "bind=127.0.0.1", "port=" + poster.port)
                .channel("c1", "memory", "capacity=600", "keep-alive=0"))) {
            await().until(() -> poster.post() == 503);
            assertThat(counts(agent, "SOURCE.r1", "EventReceived", "EventRefused"))
                    .containsExactly(1000L, 500L);
            assertThat(count(agent, "CHANNEL.c1.EventPutSuccessCount")).isEqualTo(500);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "file"})
    void theOldestEventKeepsItsAgeAcrossARestartWhileTheSinkIsDown(String type) throws Exception {
        String age = "CHANNEL.c1.OldestEventAgeSeconds";
        Poster poster = new Poster();
        String[] settings = type.equals("file")
                ? new String[] {"dataDirs=" + folder.resolve("1"), "checkpointDir=" + folder.resolve("1")}
                : new String[] {"capacity=5000"};
        Conf conf = new Conf()
                .source("r1", "http", "c1", "bind=127.0.0.1", "port=" + poster.port)
                .channel("c1", type, settings)
                .files("k1", blocked("block"), "c1");
        try (Agent agent = start(conf)) {
            assertThat(count(agent, age)).isZero();
            await().until(() -> poster.post() == 200);
        }
        try (Agent agent = start(conf, folder, new ShiftedTime().advance(Duration.ofHours(1)))) {
            await().until(() -> poster.post() == 200);
            await().untilAsserted(() -> assertThat(count(agent, age)).isBetween(3600L, 3700L));
            assertThat(count(agent, "CHANNEL.c1.EventRestoredCount")).isEqualTo(500);
            assertChannelAddsUp(agent, "c1", "k1");

            Files.delete(folder.resolve("block"));
            awaitCount(agent, "SINK.k1.EventDrainSuccessCount", 1000);
            assertThat(count(agent, age)).isZero();
            assertChannelAddsUp(agent, "c1", "k1");
        }
    }
}
