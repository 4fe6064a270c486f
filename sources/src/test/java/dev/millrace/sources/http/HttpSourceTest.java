package dev.millrace.sources.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.source.Source;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SourceHarness;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HttpSourceTest {
    private final SourceHarness harness = new SourceHarness();
    private final int port = Scratch.port();

    @BeforeEach
    void start() throws IOException {
        harness.start(
                Components.create(Source.class, "http", "bind=127.0.0.1", "port=" + port, "maxRequestBytes=100000"));
    }

    @AfterEach
    void close() throws IOException {
        harness.close();
    }

    private HttpResponse<String> post(byte[] body, String type) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/any"))
                .header("Content-Type", type)
                .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                .build();
        var response = HttpClient.newHttpClient().sendAsync(request, HttpResponse.BodyHandlers.ofString());
        harness.pollUntil(response::isDone);
        return response.join();
    }

    private HttpResponse<String> post(String json) {
        return post(json.getBytes(UTF_8), "application/x-www-form-urlencoded");
    }

    @Test
    void takesWhatFlumesSendersSend() {
        assertThat(
                        post("[{\"body\": \"안녕\", \"other\": [{}], \"headers\": {\"n\": 5, \"none\": null}}, {headers: {'a': 'b'}}]")
                                .statusCode())
                .isEqualTo(200);

        assertThat(harness.bodies()).containsExactly("안녕", "");
        assertThat(harness.headers()).containsExactly(Map.of("n", "5"), Map.of("a", "b"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "UTF-16LE", "UTF-32", "ISO-8859-1"})
    void readsTheStatedCharset(String charset) {
        post("[{\"body\": \"café\"}]".getBytes(Charset.forName(charset)), "application/json; charset=" + charset);

        assertThat(harness.bodies()).containsExactly("café");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "{}",
                "[{\"body\": \"ok\"}, <script>",
                "[{\"body\": {}}]",
                "[{\"headers\": []}]",
                "[null]",
                "[] []"
            })
    void aBadRequestStoresNothingAndIsNotEchoed(String json) {
        HttpResponse<String> response = post(json);

        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.body()).contains("send a JSON array").doesNotContain("script");
        assertThat(harness.bodies()).isEmpty();
    }

    @Test
    void deepNestingIsRefused() {
        assertThat(post("[{\"other\": " + "[".repeat(50_000)).statusCode()).isEqualTo(400);
    }

    @Test
    void aFullChannelRefusesTheWholeRequest() {
        harness.setFull(true);

        assertThat(post("[{\"body\": \"one\"}]").statusCode()).isEqualTo(503);
    }

    @Test
    void aLargeRequestIsRefusedBeforeItIsSentAndRepliesKeepTheirOrder() throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream()
                    .write(
                            "POST / HTTP/1.1\r\nContent-Length: 4\r\n\r\n[{}]POST / HTTP/1.1\r\nContent-Length: 100001\r\n\r\n"
                                    .getBytes(UTF_8));
            FutureTask<byte[]> replies = new FutureTask<>(socket.getInputStream()::readAllBytes);
            new Thread(replies).start();
            harness.pollUntil(replies::isDone);

            assertThat(replies)
                    .succeedsWithin(Duration.ZERO)
                    .satisfies(bytes ->
                            assertThat(new String(bytes, UTF_8)).containsSubsequence("HTTP/1.1 200", "HTTP/1.1 413"));
        }
    }

    @Test
    void aBadByteDoesNotRefuseTheRequest() {
        assertThat(post("[{\"body\": \"café x\"}]".getBytes(ISO_8859_1), "application/json")
                        .statusCode())
                .isEqualTo(200);
        assertThat(harness.bodies()).containsExactly("caf" + (char) 0xfffd + " x");
    }
}
