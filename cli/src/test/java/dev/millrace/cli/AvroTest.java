package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.agent.Agent;
import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.sink.Sink;
import dev.millrace.testkit.Certificates;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SinkHarness;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.Logger;

class AvroTest extends InProcessAgents {
    private final int port = Scratch.port();

    private Agent receiver(String... settings) throws Exception {
        Agent agent = start(new Conf()
                .source("r1", "avro", "c1", Components.with(List.of("bind=127.0.0.1", "port=" + port), settings))
                .channel("c1", "memory")
                .files("k1", output("out"), "c1", "serializer=header_and_text"));
        await().ignoreExceptions().untilAsserted(() -> connect().close());
        return agent;
    }

    private Socket connect() throws IOException {
        return new Socket(InetAddress.getLoopbackAddress(), port);
    }

    private void send(Batch events, String... settings) throws Exception {
        new SinkHarness()
                .deliver(
                        Components.create(
                                Sink.class,
                                "avro",
                                Components.with(List.of("hostname=127.0.0.1", "port=" + port), settings)),
                        events);
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "deflate", "tls"})
    void flumesOwnClientAndOurSinkBothDeliver(String mode) throws Exception {
        String[] server = {"compression-type=" + (mode.equals("deflate") ? "deflate" : "none")};
        String[] client = server;
        if (mode.equals("tls")) {
            Certificates certificates = Certificates.forLoopback(folder);
            server = certificates.serving();
            client = certificates.trusting();
        }
        String classPath = "../plugins/target/test-classes:../plugins/target/flume/*:../plugins/target/flume-client/*:"
                + Path.of(Logger.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI());
        try (Agent agent = receiver(server)) {
            Process flume = new ProcessBuilder(Components.with(
                            List.of(
                                    Path.of(System.getProperty("java.home"), "bin", "java")
                                            .toString(),
                                    "-cp",
                                    classPath,
                                    "dev.millrace.samples.Client",
                                    "hosts=h1",
                                    "hosts.h1=127.0.0.1:" + port),
                            client))
                    .redirectErrorStream(true)
                    .start();
            String printed = new String(flume.getInputStream().readAllBytes(), UTF_8);
            assertThat(flume.waitFor()).as(printed).isZero();
            send(Events.of(Events.numbers(1000, 2000)).withHeader("dc", HeaderValues.of("서울")), client);
        }
        assertThat(output("out").finishedLines())
                .isEqualTo(Events.numbers(0, 2000).stream()
                        .map(n -> "{dc=서울} " + n)
                        .toList());
    }

    @Test
    void aTrustedCertificateForAnotherNameGetsNothing() throws Exception {
        Certificates other = Certificates.of("dns:other.invalid", folder);
        try (Agent agent = receiver(other.serving())) {
            assertThatThrownBy(() -> send(Events.of("secret"), other.trusting()))
                    .rootCause()
                    .hasMessageContaining("subject alternative names");
            assertThatThrownBy(() -> send(Events.of("in the clear"))).isInstanceOf(IOException.class);
        }
        assertThat(output("out").names()).isEmpty();
    }

    @Test
    void anOversizedCallIsCutOffAtOnceAndOthersGoOn() throws Exception {
        try (Agent agent = receiver();
                Socket greedy = connect()) {
            greedy.setSoTimeout(10_000);
            greedy.getOutputStream()
                    .write(ByteBuffer.allocate(12)
                            .putInt(1)
                            .putInt(1)
                            .putInt(Integer.MAX_VALUE)
                            .array());
            assertThat(greedy.getInputStream().read()).isEqualTo(-1);
            send(Events.of("fine"));
        }
        assertThat(output("out").finishedLines()).containsExactly("{} fine");
    }

    @Test
    void aDeniedSenderGetsNothingIn() throws Exception {
        try (Agent agent = receiver("ipFilter=true", "ipFilterRules=allow:ip:10.*,deny:ip:*")) {
            assertThatThrownBy(() -> send(Events.of("denied"))).isInstanceOf(IOException.class);
        }
        assertThat(output("out").names()).isEmpty();
    }

    @Test
    void theHttpSinkPostsToTheHttpSourceOverTls() throws Exception {
        Certificates certificates = Certificates.forLoopback(folder);
        Sink sink = Components.create(
                Sink.class,
                "http",
                Components.with(List.of("endpoint=https://127.0.0.1:" + port), certificates.trusting()));
        try (Agent agent = start(new Conf()
                .source(
                        "r1",
                        "http",
                        "c1",
                        Components.with(List.of("bind=127.0.0.1", "port=" + port), certificates.serving()))
                .channel("c1", "memory")
                .files("k1", output("out"), "c1"))) {
            await().ignoreExceptions().untilAsserted(() -> connect().close());
            new SinkHarness().deliver(sink, Events.of("[{\"body\":\"secret\"}]"));
        }
        assertThat(output("out").finishedLines()).containsExactly("secret");
    }
}
