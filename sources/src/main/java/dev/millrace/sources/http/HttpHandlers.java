package dev.millrace.sources.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.BatchBuilder;
import dev.millrace.api.Batches;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.source.HttpHandler;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** Flume's three handlers of the http source. */
public final class HttpHandlers implements Plugin {
    static final String JSON_NAME = "org.apache.flume.source.http.JSONHandler";

    private static final Setting<Integer> MAX_LENGTH = Setting.of(
                    "maxBlobLength", ValueType.POSITIVE.named("bytes"), "A longer request is refused.")
            .byDefault(100_000_000);
    private static final Setting<List<String>> MANDATORY =
            Setting.of("mandatoryParameters", ValueType.COMMA_LIST, "A request that lacks one of these is refused.");

    private static final ComponentType<HttpHandler> JSON = new ComponentType<>(
            HttpHandler.class,
            List.of("json", JSON_NAME),
            "Reads a JSON array of events.",
            List.of(),
            settings -> (request, events) ->
                    JsonEvents.parse(request.body(), request.charset().orElse(UTF_8), events));

    private static final ComponentType<HttpHandler> BLOB = new ComponentType<>(
            HttpHandler.class,
            List.of("blob", "org.apache.flume.sink.solr.morphline.BlobHandler"),
            "Makes one event of each request. Its headers are the parameters of the query, and `Content-Type`.",
            List.of(MAX_LENGTH),
            settings -> new Blob(true, List.of(), OptionalInt.of(settings.get(MAX_LENGTH))));

    private static final ComponentType<HttpHandler> PLAIN_BLOB = new ComponentType<>(
            HttpHandler.class,
            List.of("org.apache.flume.source.http.BLOBHandler"),
            "Makes one event of each request. Its headers are the parameters of the query.",
            List.of(MANDATORY),
            settings -> new Blob(false, settings.find(MANDATORY).orElse(List.of()), OptionalInt.empty()));

    @Override
    public boolean offers(Class<?> kind) {
        return kind == HttpHandler.class;
    }

    @Override
    public List<ComponentType<?>> types() {
        return List.of(JSON, BLOB, PLAIN_BLOB);
    }

    /** The body is never read as a form, although that is the content type that curl sends unless it is told another. */
    private record Blob(boolean keepsContentType, List<String> mandatory, OptionalInt maxBodyBytes)
            implements HttpHandler {
        @Override
        public void read(Request request, Batches events) {
            Map<String, List<String>> parameters = request.queryParameters();
            if (!parameters.keySet().containsAll(mandatory)) {
                throw new IllegalArgumentException(
                        "the query must have the parameters " + String.join(", ", mandatory));
            }
            BatchBuilder event = events.current().add(request.body());
            request.contentType()
                    .filter(type -> keepsContentType)
                    .ifPresent(type -> event.header("Content-Type", type));
            parameters.forEach((name, values) -> event.header(name, values.get(0)));
        }
    }
}
