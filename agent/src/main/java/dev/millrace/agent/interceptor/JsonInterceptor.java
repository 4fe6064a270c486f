package dev.millrace.agent.interceptor;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.millrace.api.Context;
import dev.millrace.api.Cursor;
import dev.millrace.api.Interceptor;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import java.io.IOException;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Checks that bodies are JSON, and copies fields into headers. It streams, and builds no tree. */
public final class JsonInterceptor implements Cursor.Editor {
    private enum Invalid {
        DEAD_LETTER,
        PASS
    }

    private static final Setting<String> FIELDS = Setting.text(
                    "headers",
                    "`headers.NAME = user.id` copies a field into a header. Dots lead into objects; a path that begins with a slash is split at slashes instead.")
            .with(Setting.Trait.FAMILY);
    private static final Setting<String> TIME_FIELD = Setting.text(
            "timestamp.field",
            "The field that sets the header `timestamp`. A value that is no time leaves the header alone.");
    private static final Setting<DateTimeFormatter> TIME_FORMAT = Setting.of(
            "timestamp.format",
            ValueType.TEXT.map(pattern -> DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH)),
            "Its pattern, for Java's `DateTimeFormatter`. By default it is ISO 8601, or a number of seconds, milliseconds, microseconds or nanoseconds since 1970.");
    private static final Setting<ZoneId> TIME_ZONE = Setting.of(
            "timestamp.timeZone",
            ValueType.ZONE,
            "The zone of a time that names none. By default, that of the process.");
    private static final Setting<Invalid> INVALID = Setting.of(
                    "invalid", ValueType.oneOf(Invalid.class), "What becomes of a body that is not JSON.")
            .byDefault(Invalid.DEAD_LETTER);

    public static final ComponentType<Interceptor> TYPE = new ComponentType<>(
            Interceptor.class,
            List.of("json"),
            "Copies fields of a JSON body into headers, takes the event's time from one, and sets invalid JSON aside.",
            List.of(FIELDS, TIME_FIELD, TIME_FORMAT, TIME_ZONE, INVALID),
            settings -> {
                JsonInterceptor json = new JsonInterceptor(settings);
                return Editing.eachEvent(json.headers::contains, json);
            });

    /** A node in the tree of the fields to extract. Its extractors turn the field's text into headers. */
    private static final class FieldNode {
        final Map<String, FieldNode> children = new HashMap<>();
        final List<BiConsumer<String, Map<String, String>>> extractors = new ArrayList<>();
    }

    private final JsonFactory json =
            JsonFactory.builder().disable(JsonFactory.Feature.CHARSET_DETECTION).build();
    private final FieldNode root = new FieldNode();
    private final Set<String> headers = new HashSet<>();
    private final Invalid invalid;

    private JsonInterceptor(Settings settings) {
        invalid = settings.get(INVALID);
        settings.family(FIELDS).forEach((header, path) -> extract(header, path, Optional::of));
        EventTimes times = new EventTimes(
                settings.find(TIME_FORMAT), settings.find(TIME_ZONE).orElse(ZoneId.systemDefault()));
        settings.find(TIME_FIELD)
                .ifPresent(path ->
                        extract("timestamp", path, text -> times.parse(text).map(String::valueOf)));
    }

    private void extract(String header, String path, Function<String, Optional<String>> convert) {
        FieldNode node = root;
        for (String name : path.startsWith("/") ? path.substring(1).split("/", -1) : path.split("\\.", -1)) {
            node = node.children.computeIfAbsent(name, any -> new FieldNode());
        }
        node.extractors.add((text, found) -> convert.apply(text).ifPresent(value -> found.put(header, value)));
        headers.add(header);
    }

    @Override
    public void edit(Cursor event, Context context) throws IOException {
        Map<String, String> found = new HashMap<>();
        boolean valid;
        try (JsonParser parser = json.createParser(event.data(), event.start(), event.length())) {
            valid = parser.nextToken() != null;
            if (valid) {
                read(parser, root, found);
                valid = parser.nextToken() == null;
            }
        } catch (JsonProcessingException e) {
            valid = false;
        }
        if (valid) {
            found.forEach(event::setHeader);
        } else if (invalid == Invalid.DEAD_LETTER) {
            throw new Cursor.Rejected("its body is not JSON");
        }
    }

    private static void read(JsonParser parser, @Nullable FieldNode node, Map<String, String> found)
            throws IOException {
        JsonToken token = parser.currentToken();
        if (node != null && token == JsonToken.START_OBJECT) {
            for (String name; (name = parser.nextFieldName()) != null; ) {
                parser.nextToken();
                read(parser, node.children.get(name), found);
            }
        } else if (node != null && token.isScalarValue() && token != JsonToken.VALUE_NULL) {
            String text = parser.getText();
            node.extractors.forEach(extractor -> extractor.accept(text, found));
        } else {
            parser.skipChildren();
        }
    }
}
