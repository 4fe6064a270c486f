package dev.millrace.sources.syslog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.source.Source;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SourceHarness;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SyslogSourcesTest {
    private final SourceHarness harness = new SourceHarness();
    private final int port = Scratch.port();

    @AfterEach
    void close() throws IOException {
        harness.close();
    }

    private void start(String type, String... settings) throws IOException {
        harness.start(Components.create(Source.class, type, Components.with(List.of("host=127.0.0.1"), settings)));
    }

    private static void send(int to, byte[] bytes) {
        var unused = CompletableFuture.runAsync(() -> {
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), to)) {
                socket.getOutputStream().write(bytes);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    @Test
    void anInvalidLineGetsNoStaleHeadersAndAnOverlongOneIsKeptAside() throws IOException {
        start("syslogtcp", "port=" + port, "clientIPHeader=from");
        send(port, ("<13>1 - host one\nplain\n" + "x".repeat(2 << 20) + "\n<13>1 - host last").getBytes(UTF_8));
        assertThat(harness.read(3)).containsExactly("one", "plain", "last");
        assertThat(harness.headers().get(1))
                .containsEntry("flume.syslog.status", "Invalid")
                .containsEntry("from", "127.0.0.1")
                .doesNotContainKeys("priority", "version", "host");
        assertThat(harness.deadLetters().stream()
                        .mapToInt(letter -> letter.body().length())
                        .sum())
                .isEqualTo(2 << 20);
    }

    @Test
    void eachPortHasItsCharsetAndHeader() throws IOException {
        int other = Scratch.port();
        start(
                "multiport_syslogtcp",
                "ports=" + port + " " + other,
                "portHeader=port",
                "charset.port." + other + "=ISO-8859-1");
        send(port, "<13>1 - host café\n".getBytes(UTF_8));
        send(other, "<13>1 - host café\n".getBytes(ISO_8859_1));
        assertThat(harness.read(2)).containsExactly("café", "café");
        assertThat(harness.headers())
                .map(headers -> Integer.valueOf(headers.get("port")))
                .containsExactlyInAnyOrder(port, other);
    }

    @Test
    void aLargeDatagramIsOneEvent() throws IOException {
        start("syslogudp", "port=" + port);
        byte[] message = ("<13>1 - host " + "x".repeat(30_000)).getBytes(UTF_8);
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            socket.send(new DatagramPacket(message, message.length, InetAddress.getLoopbackAddress(), port));
        }
        assertThat(harness.read(1)).containsExactly("x".repeat(30_000));
    }

    @ParameterizedTest
    @CsvSource({"syslogtcp,port", "multiport_syslogtcp,ports"})
    void messagesThatEndWithANulArriveWhileTheConnectionStaysOpen(String type, String key) throws IOException {
        start(type, key + "=" + port);
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream().write("<14>one\0<14>two\n\0<14>three\0".getBytes(UTF_8));
            assertThat(harness.read(3)).containsExactly("<14>one", "<14>two", "<14>three");
        }
    }

    @Test
    void aDatagramLosesItsClosingNul() throws IOException {
        start("syslogudp", "port=" + port);
        byte[] message = "<14>one\0".getBytes(UTF_8);
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            socket.send(new DatagramPacket(message, message.length, InetAddress.getLoopbackAddress(), port));
        }
        assertThat(harness.read(1)).containsExactly("<14>one");
    }
}
