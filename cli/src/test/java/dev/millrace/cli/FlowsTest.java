package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.millrace.agent.Agent;
import dev.millrace.agent.state.StateFolder;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.channel.SinkTransaction;
import dev.millrace.api.sink.Progress;
import dev.millrace.testkit.ChannelHarness;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class FlowsTest extends InProcessAgents {
    private static final List<String> LINES = Events.numbers(0, 5000);

    @Test
    void fanOutAndSeveralSinksOnOneTinyChannelGiveEachLineOnce() throws Exception {
        Conf conf = new Conf()
                .tail(log(LINES), "c1 c2")
                .channel("c1", "memory")
                .channel("c2", "memory", "capacity=2")
                .files("k1", output("one"), "c1")
                .files("k2", output("two"), "c2")
                .files("k3", output("two"), "c2");
        try (Agent agent = start(conf)) {
            awaitCount(agent, "CHANNEL.c2.EventPutSuccessCount", LINES.size());
        }

        assertThat(output("one").finishedLines()).isEqualTo(LINES);
        assertThat(output("two").finishedLines().stream().sorted().toList())
                .isEqualTo(LINES.stream().sorted().toList());
    }

    @Test
    void aFailedDestinationIsRetriedAndSlowsTheSourceMeanwhile() throws Exception {
        try (Agent agent =
                start(new Conf().tail(log(LINES), "c1").channel("c1", "memory").files("k1", blocked("block"), "c1"))) {
            awaitCount(agent, "SINK.k1.EventWriteFail", 3);
            assertThat(count(agent, "CHANNEL.c1.EventPutSuccessCount")).isLessThanOrEqualTo(200);
            Files.delete(folder.resolve("block"));
            awaitCount(agent, "SINK.k1.EventDrainSuccessCount", LINES.size());
        }

        assertThat(output("block/out").finishedLines()).isEqualTo(LINES);
    }

    @Test
    void aFullOptionalChannelHoldsNothingUp() throws Exception {
        Conf conf = new Conf()
                .tail(log(LINES), "c1 c2", "selector.optional=c2")
                .channel("c1", "memory")
                .channel("c2", "memory", "keep-alive=0")
                .files("k1", output("out"), "c1")
                .files("k2", blocked("block"), "c2");
        try (Agent agent = start(conf)) {
            awaitCount(agent, "SINK.k1.EventDrainSuccessCount", LINES.size());
            awaitCount(agent, "SOURCE.r1.OptionalChannelSkipCount", 1);
        }

        assertThat(output("out").finishedLines()).isEqualTo(LINES);
    }

    @Test
    void aStopSavesWhatCannotBeDeliveredAndNoConfigEditStrandsIt() throws Exception {
        try (Agent agent = start(new Conf()
                .source("r1", "seq", "c1", "totalEvents=50")
                .channel("c1", "memory")
                .files("k1", blocked("block"), "c1"))) {
            awaitCount(agent, "SOURCE.r1.EventAcceptedCount", 50);
        }
        assertThatThrownBy(() -> start(new Conf().channel("renamed", "memory")))
                .hasMessageContaining("channel c1 still holds 50 events");

        start(new Conf().channel("c1", "memory").files("k1", output("out"), "c1"))
                .close();
        assertThat(output("out").finishedLines()).isEqualTo(Events.numbers(0, 50));
    }

    @Test
    void thePreparedTransactionOfAFormerChannelIsResolved() throws Exception {
        start(new Conf().channel("c1", "memory")).close();
        Channel type = Components.create(Channel.class, "memory");
        Path stored = folder.resolve("state/channels/c1");
        try (EventQueue queue = type.open(new ChannelHarness(stored))) {
            queue.put("r1", Events.of("a", "b"));
            SinkTransaction transaction = queue.transaction("k1");
            transaction.take(2, Duration.ZERO);
            transaction.prepare(new Progress("unknown", List.of()));
        }

        assertThatThrownBy(() -> start(new Conf().channel("renamed", "memory")))
                .hasMessageContaining("channel c1 still holds 2 events");
        assertThat(type.inspect(stored, batch -> {}).prepared()).isEmpty();
    }

    @Test
    void aNewChannelStartsAtTheResumePoint() throws Exception {
        Conf conf = new Conf()
                .tail(log(List.of("old")), "c1")
                .channel("c1", "memory")
                .files("k1", output("one"), "c1");
        try (Agent agent = start(conf)) {
            awaitCount(agent, "SINK.k1.EventDrainSuccessCount", 1);
        }
        try (Agent agent = start(
                conf.tail(log(List.of("new")), "c1 c2").channel("c2", "memory").files("k2", output("two"), "c2"))) {
            awaitCount(agent, "SINK.k2.EventDrainSuccessCount", 1);
        }

        assertThat(output("one").finishedLines()).containsExactly("old", "new");
        assertThat(output("two").finishedLines()).containsExactly("new");
    }

    @Test
    void interceptorsSetHeadersInOrder() throws Exception {
        Conf conf = new Conf()
                .source(
                        "r1",
                        "seq",
                        "c1",
                        "totalEvents=1",
                        "interceptors=a b c d",
                        "interceptors.a.type=timestamp",
                        "interceptors.b.type=host",
                        "interceptors.c.type=static",
                        "interceptors.c.key=host",
                        "interceptors.d.type=static",
                        "interceptors.d.value=서울")
                .channel("c1", "memory")
                .files("k1", output("out"), "c1", "serializer=header_and_text");
        try (Agent agent = start(conf)) {
            awaitCount(agent, "SINK.k1.EventDrainSuccessCount", 1);
        }

        assertThat(output("out").finishedLines())
                .singleElement()
                .asString()
                .matches("\\{host=" + InetAddress.getLocalHost().getHostAddress() + ", key=서울, timestamp=\\d{13}} 0");
    }

    @Test
    void aSecondAgentOnTheSameStateIsRefused() throws Exception {
        Conf conf = new Conf().channel("c1", "memory");
        try (Agent agent = start(conf)) {
            assertThatThrownBy(() -> start(conf)).hasMessageContaining("is in use by a running agent");
        }
    }

    @Test
    void aStateFolderThatCannotBeMadeIsNamedWithTheWayOut() throws Exception {
        Path state = Files.createFile(folder.resolve("file")).resolve("state");
        assertThatThrownBy(() -> StateFolder.openToInspect(state))
                .hasMessageContainingAll("state folder " + state, "--state-dir");
    }

    @Test
    void membersOfAKafkaGroupJoinAndLeaveWithoutRepeats() throws Exception {
        KafkaBroker kafka = KafkaBroker.shared();
        String topic = kafka.newTopic(4);
        Conf conf = new Conf()
                .source(
                        "r1",
                        "kafka",
                        "c1",
                        "kafka.bootstrap.servers=" + kafka.address(),
                        "kafka.topics=" + topic,
                        "kafka.consumer.group.id=" + topic,
                        "kafka.consumer.auto.offset.reset=earliest",
                        "kafka.consumer.heartbeat.interval.ms=200")
                .channel("c1", "memory")
                .files("k1", output("out"), "c1");
        AtomicInteger sent = new AtomicInteger();
        Runnable send = () -> kafka.send(topic, 4, Events.numbers(sent.get(), sent.addAndGet(2000)));
        send.run();
        Agent first = start(conf, folder.resolve("first"));
        awaitCount(first, "SOURCE.r1.EventAcceptedCount", 1);
        try (Agent second = start(conf, folder.resolve("second"))) {
            await().atMost(Duration.ofSeconds(60)).until(() -> {
                send.run();
                return count(second, "SOURCE.r1.EventAcceptedCount") > 0;
            });
            send.run();
            first.close();
            send.run();
            await().atMost(Duration.ofSeconds(30)).until(() -> kafka.committed(topic) == sent.get());
        }

        assertThat(output("out").finishedLines().stream().sorted().toList())
                .isEqualTo(Events.numbers(0, sent.get()).stream().sorted().toList());
    }

    @Test
    void aSourceThatComesBackToAChannelRepeatsNothing() throws Exception {
        List<String> types = List.of("memory", "file", "memory", "file");
        for (int life = 0; life < types.size(); life++) {
            try (Agent agent = start(new Conf()
                    .tail(log(List.of("" + life)), "c1")
                    .channel("c1", types.get(life))
                    .files("k1", output("out"), "c1"))) {
                awaitCount(agent, "SINK.k1.EventDrainSuccessCount", 1);
            }
        }

        assertThat(output("out").finishedLines()).isEqualTo(Events.numbers(0, types.size()));
    }

    @Test
    void aStopSavesTheBacklogOfAnOptionalChannel() throws Exception {
        Path spool = Files.createDirectory(folder.resolve("spool"));
        Files.writeString(spool.resolve("a"), "one\n");
        Conf conf = new Conf()
                .source("r1", "spooldir", "c1 c2", "spoolDir=" + spool, "quietPeriod=0", "selector.optional=c2")
                .channel("c1", "memory")
                .channel("c2", "memory")
                .files("k1", output("out"), "c1")
                .files("k2", blocked("block"), "c2");
        try (Agent agent = start(conf)) {
            await().until(() -> Files.exists(spool.resolve("a.COMPLETED")));
        }
        Files.delete(folder.resolve("block"));
        start(conf).close();

        assertThat(output("block/out").finishedLines()).containsExactly("one");
    }

    @Test
    void anHttpSinkDoesNotSendAgainWhatWasAcceptedBeforeAFailure() throws Exception {
        List<String> accepted = new CopyOnWriteArrayList<>();
        AtomicInteger requests = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            exchange.sendResponseHeaders(requests.incrementAndGet() % 3 != 0 && accepted.add(body) ? 200 : 503, -1);
            exchange.close();
        });
        server.start();
        try (Agent agent = start(new Conf()
                .tail(log(Events.numbers(0, 10)), "c1")
                .channel("c1", "memory")
                .add(
                        "sinks",
                        "k1",
                        "type=http",
                        "channel=c1",
                        "endpoint=http://127.0.0.1:" + server.getAddress().getPort()))) {
            awaitCount(agent, "SINK.k1.EventDrainSuccessCount", 10);
        } finally {
            server.stop(0);
        }

        assertThat(accepted).isEqualTo(Events.numbers(0, 10));
    }

    @Test
    void aChannelThatLostItsDiskGetsItsBacklogAgainBesideOneThatDidNot() throws Exception {
        Path log = log(Events.numbers(0, 50));
        Function<Output, Conf> fanOut = first -> new Conf()
                .tail(log, "c1 c2", "positionFile=" + folder.resolve("positions.json"))
                .channel("c1", "file")
                .channel("c2", "file")
                .files("k1", first, "c1");
        Output second = output("second");
        try (Agent agent = start(fanOut.apply(output("first")).files("k2", second, "c2"))) {
            awaitCount(agent, "SINK.k1.EventDrainSuccessCount", 50);
            awaitCount(agent, "SINK.k2.EventDrainSuccessCount", 50);
        }
        log(Events.numbers(50, 100));
        try (Agent agent = start(fanOut.apply(blocked("down")).files("k2", second, "c2"))) {
            awaitCount(agent, "SINK.k2.EventDrainSuccessCount", 50);
        }
        Scratch.delete(folder.resolve("state/channels/c1"));

        try (Agent agent = start(fanOut.apply(output("first")).files("k2", second, "c2"))) {
            awaitCount(agent, "SINK.k1.EventDrainSuccessCount", 50);
        }

        assertThat(output("first").finishedLines()).containsExactlyInAnyOrderElementsOf(Events.numbers(0, 100));
        assertThat(second.finishedLines()).containsExactlyInAnyOrderElementsOf(Events.numbers(0, 100));
    }
}
