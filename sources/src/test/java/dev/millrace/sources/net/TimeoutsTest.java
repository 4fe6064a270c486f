package dev.millrace.sources.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.ComponentKind;
import dev.millrace.api.MemoryBudget;
import dev.millrace.api.source.Source;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SourceHarness;
import dev.millrace.testkit.TestContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeoutsTest {
    private final SourceHarness harness = new SourceHarness();
    private final int port = Scratch.port();
    private final List<Socket> sockets = new ArrayList<>();

    private void start(String type) throws IOException {
        harness.start(Components.create(Source.class, type, "bind=127.0.0.1", "port=" + port));
    }

    @AfterEach
    void close() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
        harness.close();
    }

    private Socket send(String text) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        sockets.add(socket);
        socket.getOutputStream().write(text.getBytes(UTF_8));
        return socket;
    }

    /** Lets time pass at each poll, until the source closes the connection, and gives what it had answered. */
    private String untilClosed(Socket socket, Duration step) throws Exception {
        FutureTask<byte[]> replies = new FutureTask<>(socket.getInputStream()::readAllBytes);
        new Thread(replies).start();
        harness.pollUntil(() -> {
            harness.clock().advance(step);
            return replies.isDone();
        });
        return new String(replies.get(), UTF_8);
    }

    private static String post(int length, String body) {
        return "POST / HTTP/1.1\r\nConnection: close\r\nContent-Length: " + length + "\r\n\r\n" + body;
    }

    @Test
    void stalledUploadsGiveTheirMemoryBack() throws Exception {
        start("http");
        String megabyte = "[" + " ".repeat(1 << 20);
        int uploads = (int) (harness.memory().limit() >> 20);
        for (int upload = 0; upload < uploads; upload++) {
            send(post(2 << 20, megabyte));
        }
        String large = "[{\"body\": \"" + "x".repeat(600_000) + "\"}]";
        MemoryBudget.Account other = harness.budget().open(ComponentKind.SOURCE);
        harness.pollUntil(() -> other.available() - other.share() < 400_000);

        for (Socket stalled : sockets.subList(0, uploads)) {
            assertThat(untilClosed(stalled, Duration.ofSeconds(10))).startsWith("HTTP/1.1 408");
        }
        assertThat(other.available()).isEqualTo(other.limit());
        assertThat(untilClosed(send(post(large.length(), large)), Duration.ZERO))
                .startsWith("HTTP/1.1 200");
    }

    @Test
    void anIdleHttpConnectionAndAHalfSentHeadAreClosed() throws Exception {
        start("http");
        Socket half = send("POST / HTT");
        assertThat(untilClosed(send(""), Duration.ofSeconds(10))).isEmpty();
        assertThat(untilClosed(half, Duration.ofSeconds(10))).isEmpty();
    }

    @Test
    void aHalfSentAvroCallIsClosed() throws Exception {
        start("avro");
        assertThat(untilClosed(send("\0\0\0\1\0\0"), Duration.ofSeconds(10))).isEmpty();
    }

    @Test
    void aLongStalledLineIsADeadLetterAndAQuietSenderKeepsItsConnection() throws Exception {
        start("netcat");
        Socket quiet = send("one\ntw");
        harness.read(1);
        String fragment = "x".repeat(20_000);
        assertThat(untilClosed(send(fragment), Duration.ofSeconds(10))).isEmpty();
        assertThat(harness.deadLetters())
                .extracting(TestContext.DeadLetter::body)
                .containsExactly(fragment);

        quiet.getOutputStream().write("o\n".getBytes(UTF_8));
        assertThat(harness.read(2)).containsExactly("one", "two");
    }

    @ParameterizedTest
    @CsvSource({"netcat, bind", "syslogtcp, host"})
    void aLineThatThereIsNoMemoryForIsADeadLetter(String type, String address) throws Exception {
        harness.start(Components.create(Source.class, type, address + "=127.0.0.1", "port=" + port));
        harness.budget().divideAmong(10_000, 10_000, 10_000);
        harness.budget().open(ComponentKind.CHANNEL).holds(1 << 30);
        send("x".repeat(9000));
        harness.pollUntil(() -> !harness.deadLetters().isEmpty());
        assertThat(harness.deadLetters().get(0).body().length()).isGreaterThan(8 << 10);
        assertThat(harness.bodies()).isEmpty();
    }

    @Test
    void idleSendersGoWhenConnectionsRunOut() throws Exception {
        start("netcat");
        Socket oldest = send("");
        while (sockets.size() <= NetworkSource.MAX_CONNECTIONS / 4 * 3) {
            send("");
        }
        assertThat(untilClosed(oldest, Duration.ofSeconds(10))).isEmpty();
    }
}
