package dev.millrace.sources.netcat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.source.Source;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SourceHarness;
import dev.millrace.testkit.TestContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class NetcatSourceTest {
    private final SourceHarness harness = new SourceHarness();
    private final int port = Scratch.port();

    @AfterEach
    void close() throws IOException {
        harness.close();
    }

    private Source source(String... settings) {
        return Components.create(
                Source.class, "netcat", Components.with(List.of("bind=127.0.0.1", "port=" + port), settings));
    }

    private String exchange(byte[] request) {
        CompletableFuture<String> reply = CompletableFuture.supplyAsync(() -> {
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
                socket.getOutputStream().write(request);
                socket.shutdownOutput();
                return new String(socket.getInputStream().readAllBytes(), UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        harness.pollUntil(reply::isDone);
        return reply.join();
    }

    @Test
    void keepsCarriageReturnsEmptyLinesAndALastLineWithoutItsEnd() throws IOException {
        harness.start(source());

        assertThat(exchange("one\r\n\n둘".getBytes(UTF_8))).isEqualTo("OK\nOK\nOK\n");
        assertThat(harness.bodies()).containsExactly("one\r", "", "둘");
    }

    @Test
    void anOverlongLineIsRefusedAndKeptAndLaterLinesGoOn() throws IOException {
        harness.start(source("max-line-length=4"));
        String huge = "x".repeat(200_000);

        assertThat(exchange(("가나다\nabcd\n" + huge + "\nend\n").getBytes(UTF_8)))
                .matches("OK\nFAILED: .*\nFAILED: .*\nOK\n");
        assertThat(harness.bodies()).containsExactly("가나다", "end");
        assertThat(harness.deadLetters().stream()
                        .map(TestContext.DeadLetter::body)
                        .collect(Collectors.joining()))
                .isEqualTo("abcd" + huge);
    }

    @Test
    void convertsFromTheSendersCharset() throws IOException {
        harness.start(source("encoding=ISO-8859-1", "ack-every-event=false"));

        assertThat(exchange("café\n".getBytes(ISO_8859_1))).isEmpty();
        assertThat(harness.bodies()).containsExactly("café");
    }

    @Test
    void noReplyIsSentBeforeTheChannelHasTheLine() throws IOException {
        harness.start(source()).stallSink();
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream().write("one\n".getBytes(UTF_8));
            harness.read(1);
            harness.close();

            assertThat(socket.getInputStream().readAllBytes()).isEmpty();
        }
    }

    @Test
    void aPortInUseIsNamed() throws IOException {
        harness.start(source());

        assertThatThrownBy(() -> source().open(harness)).hasMessage("cannot listen on 127.0.0.1:" + port);
    }
}
