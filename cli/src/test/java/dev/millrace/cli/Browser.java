package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.millrace.testkit.Installed;
import dev.millrace.testkit.Watchdog;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A headless Chromium that shows an agent's page, driven through the DevTools protocol. It can reach only loopback. */
final class Browser implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Process process;
    private final BlockingQueue<String> messages = new LinkedBlockingQueue<>();
    private WebSocket socket;
    private String session;
    private int lastId;

    /** Collects the pieces of each message from the browser. */
    private final class Receiver implements WebSocket.Listener {
        private final StringBuilder message = new StringBuilder();

        @Override
        public CompletionStage<?> onText(WebSocket from, CharSequence piece, boolean last) {
            message.append(piece);
            if (last) {
                messages.add(message.toString());
                message.setLength(0);
            }
            from.request(1);
            return null;
        }
    }

    Browser(Path profile) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Installed.require("chromium").toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--hide-scrollbars",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + profile,
                "--remote-debugging-port=0",
                "about:blank"));
        if (System.getProperty("user.name").equals("root")) {
            command.add(1, "--no-sandbox");
        }
        process = Watchdog.start(
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.DISCARD));
        try {
            connect(profile.resolve("DevToolsActivePort"));
        } catch (Exception | AssertionError e) {
            process.destroyForcibly();
            throw e;
        }
    }

    /** The browser writes its port and its path into a file once it listens. */
    private void connect(Path portFile) throws Exception {
        List<String> address = await().atMost(PATIENCE)
                .ignoreException(NoSuchFileException.class)
                .until(() -> Files.readAllLines(portFile), lines -> lines.size() == 2);
        socket = HttpClient.newHttpClient()
                .newWebSocketBuilder()
                .buildAsync(URI.create("ws://127.0.0.1:" + address.get(0) + address.get(1)), new Receiver())
                .get();
        String tab = call("Target.createTarget", Map.of("url", "about:blank"))
                .path("targetId")
                .asText();
        session = call("Target.attachToTarget", Map.of("targetId", tab, "flatten", true))
                .path("sessionId")
                .asText();
    }

    private JsonNode call(String method, Map<String, ?> parameters) throws Exception {
        Map<String, Object> request = new HashMap<>(Map.of("id", ++lastId, "method", method, "params", parameters));
        if (session != null) {
            request.put("sessionId", session);
        }
        socket.sendText(JSON.writeValueAsString(request), true).get();
        while (true) {
            String message = messages.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
            assertThat(message).as("the answer to " + method).isNotNull();
            JsonNode answer = JSON.readTree(message);
            if (answer.path("id").asInt() == lastId) {
                assertThat(answer.has("error")).as(message).isFalse();
                return answer.path("result");
            }
        }
    }

    /** Opens the page of the monitor on a port, at the size of a desktop. */
    void open(int port) throws Exception {
        resize(1280, 800);
        call("Page.navigate", Map.of("url", "http://127.0.0.1:" + port + "/"));
        until("#flows", "channel");
    }

    void resize(int width, int height) throws Exception {
        call(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    /** Runs JavaScript in the page, and returns the value of its last expression as text. */
    String run(String script) throws Exception {
        JsonNode result =
                call("Runtime.evaluate", Map.of("expression", script, "returnByValue", true, "awaitPromise", true));
        assertThat(result.has("exceptionDetails")).as(result::toString).isFalse();
        return result.path("result").path("value").asText();
    }

    /** Returns the visible text of the first element that a selector matches, on one line. It is empty if there is none. */
    String text(String selector) throws Exception {
        return run("document.querySelector(" + JSON.writeValueAsString(selector) + ")?.innerText ?? ''")
                .replaceAll("\\s+", " ");
    }

    /** Waits until that text has all of these parts. */
    void until(String selector, String... parts) {
        await().atMost(PATIENCE)
                .pollInSameThread()
                .untilAsserted(() -> assertThat(text(selector)).contains(parts));
    }

    /** Saves a picture of the whole page in {@code target/screenshots}, for people to look at. */
    void screenshot(String name) throws Exception {
        String png = call("Page.captureScreenshot", Map.of("captureBeyondViewport", true))
                .path("data")
                .asText();
        Files.write(
                Files.createDirectories(Path.of("target/screenshots")).resolve(name + ".png"),
                Base64.getDecoder().decode(png));
    }

    /** Ends the browser's other processes too, since they would go on writing into the profile. */
    @Override
    public void close() {
        List<ProcessHandle> children = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        children.forEach(ProcessHandle::destroyForcibly);
        socket.abort();
    }
}
