package dev.millrace.sinks.serializer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.HeaderValues;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.sink.Serializer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Flume's two text serializers. */
public final class TextSerializers {
    private static final Setting<Boolean> APPEND_NEWLINE =
            Setting.flag("appendNewline", true, "Whether a line feed follows each event.");

    public static final ComponentType<Serializer> BODY = new ComponentType<>(
            Serializer.class,
            List.of("text", "org.apache.flume.serialization.BodyTextEventSerializer$Builder"),
            "Writes the body.",
            List.of(APPEND_NEWLINE),
            settings -> body(settings.get(APPEND_NEWLINE)));

    public static final ComponentType<Serializer> HEADERS_AND_BODY = new ComponentType<>(
            Serializer.class,
            List.of("header_and_text", "org.apache.flume.serialization.HeaderAndBodyTextEventSerializer$Builder"),
            "Writes `{name=value, other=value} body`.",
            List.of(APPEND_NEWLINE),
            settings -> headersAndBody(settings.get(APPEND_NEWLINE)));

    private TextSerializers() {}

    /** The {@code serializer} key of a sink that writes files. */
    public static Setting<String> setting(String key) {
        return Setting.text(key, "The [serializer](serializers.md); its keys follow this one after a dot.")
                .byDefault("text")
                .with(Setting.Trait.NESTED);
    }

    private static Serializer body(boolean newline) {
        if (newline) {
            return (out, context) -> (batch, from, to) ->
                    out.write(batch.data(), batch.start(from), batch.start(to) - batch.start(from));
        }
        return (out, context) -> (batch, from, to) -> {
            for (int i = from; i < to; i++) {
                out.write(batch.data(), batch.start(i), batch.length(i));
            }
        };
    }

    private static Serializer headersAndBody(boolean newline) {
        return (out, context) -> (batch, from, to) -> {
            boolean shared = batch.headers().values().stream().allMatch(HeaderValues::isShared);
            byte[] headers = {};
            for (int i = from; i < to; i++) {
                if (i == from || !shared) {
                    // A HashMap, so that the names come in Flume's order.
                    Map<String, String> inFlumeOrder = new HashMap<>();
                    batch.printableHeadersOf(i).forEach(inFlumeOrder::put);
                    headers = (inFlumeOrder + " ").getBytes(UTF_8);
                }
                out.write(headers);
                out.write(batch.data(), batch.start(i), batch.length(i) + (newline ? 1 : 0));
            }
        };
    }
}
