package dev.millrace.sources.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.RawText;
import dev.millrace.api.source.Source;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SourceHarness;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BlobHandlersTest {
    private final SourceHarness harness = new SourceHarness();
    private final int port = Scratch.port();

    private void start(String... settings) throws IOException {
        harness.start(Components.create(
                Source.class, "http", Components.with(List.of("bind=127.0.0.1", "port=" + port), settings)));
    }

    @AfterEach
    void close() throws IOException {
        harness.close();
    }

    private int post(String query, String body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/?" + query))
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();
        var response = HttpClient.newHttpClient().sendAsync(request, HttpResponse.BodyHandlers.discarding());
        harness.pollUntil(response::isDone);
        return response.join().statusCode();
    }

    @Test
    void aBodyArrivesWholeOrIsRefusedEvenWithCurlsContentType() throws IOException {
        start("handler=org.apache.flume.sink.solr.morphline.BlobHandler", "handler.maxBlobLength=8");
        assertThat(post("name=caf%C3%A9+1;2&name=other&raw=%FF&flag", "a=b\n\0%zz"))
                .isEqualTo(200);
        assertThat(post("", "123456789")).isEqualTo(413);
        assertThat(harness.bodies()).containsExactly("a=b\n\0%zz");
        assertThat(harness.headers())
                .containsExactly(Map.of(
                        "name",
                        "café 1;2",
                        "raw",
                        RawText.fromUtf8(new byte[] {-1}),
                        "flag",
                        "",
                        "Content-Type",
                        "application/x-www-form-urlencoded"));
    }

    @Test
    void aRequestWithoutAMandatoryParameterOrWithTooManyIsRefused() throws IOException {
        start("handler=org.apache.flume.source.http.BLOBHandler", "handler.mandatoryParameters=a,b");
        assertThat(post("a=1", "x")).isEqualTo(400);
        assertThat(post("a=1" + "&b".repeat(1000), "x")).isEqualTo(400);
        assertThat(post("a=1&b=2", "")).isEqualTo(200);
        assertThat(harness.headers()).containsExactly(Map.of("a", "1", "b", "2"));
        assertThat(harness.counter("EventReadFail").getCount()).isEqualTo(2);
    }
}
