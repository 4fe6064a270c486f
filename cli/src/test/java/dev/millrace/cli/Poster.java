package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Posts numbered lines to an http source, and remembers what became of each. */
final class Poster {
    private static final int LINES = 500;

    final int port = Scratch.port();
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Set<String> accepted = ConcurrentHashMap.newKeySet();
    private final Set<String> unanswered = ConcurrentHashMap.newKeySet();
    private int next;

    /** The status, or 0 if there was no answer. */
    int post() throws InterruptedException {
        List<String> lines = IntStream.range(next, next + LINES)
                .mapToObj(n -> n + " " + "x".repeat(200))
                .toList();
        next += LINES;
        String json =
                lines.stream().map(line -> "{\"body\":\"" + line + "\"}").collect(Collectors.joining(",", "[", "]"));
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port))
                .timeout(Duration.ofSeconds(5))
                .POST(HttpRequest.BodyPublishers.ofString(json))
                .build();
        try {
            int status =
                    client.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
            accepted.addAll(status == 200 ? lines : List.of());
            return status;
        } catch (IOException e) {
            unanswered.addAll(lines);
            return 0;
        }
    }

    boolean hasLastLineIn(Output output) throws IOException {
        try {
            return output.texts().stream().anyMatch(text -> text.contains("\n" + (next - 1) + " x"));
        } catch (FileNotFoundException renamedMeanwhile) {
            return false;
        }
    }

    int accepted() {
        return accepted.size();
    }

    /** Each accepted line is there once, no refused one is, and an unanswered one is there once at most. */
    void verify(Output output) throws IOException {
        List<String> lines = output.finishedLines();
        Set<String> distinct = new HashSet<>(lines);
        assertThat(lines.size() - distinct.size()).as("repeated lines").isZero();
        distinct.removeAll(unanswered);
        assertThat(distinct.size()).as("accepted lines").isEqualTo(accepted.size());
        assertThat(distinct.equals(accepted)).isTrue();
    }
}
