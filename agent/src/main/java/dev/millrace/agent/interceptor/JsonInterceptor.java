package dev.millrace.agent.interceptor;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Interceptor;
import dev.millrace.api.Rejects;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.records.json.JsonPaths;
import dev.millrace.records.json.JsonScanner;
import dev.millrace.records.text.ByteDictionary;
import dev.millrace.records.text.Utf8;
import dev.millrace.storage.Workers;
import java.io.IOException;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Checks that bodies are JSON, and copies fields into headers. It reads each body once, in place. */
public final class JsonInterceptor implements Interceptor {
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
            JsonInterceptor::new);

    /** Fewer events than this are not worth sharing among threads. */
    private static final int EVENTS_PER_STEP = 512;

    /** A header that is set from a field. The conversion gives nothing for a text that is to leave the header alone. */
    private record Extraction(String header, Function<String, Optional<String>> convert) {}

    private final JsonPaths paths = new JsonPaths();
    private final List<Extraction> extractions = new ArrayList<>();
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
        paths.add(
                List.of(path.startsWith("/") ? path.substring(1).split("/", -1) : path.split("\\.", -1)),
                extractions.size());
        extractions.add(new Extraction(header, convert));
    }

    @Override
    public boolean mayChange(String header) {
        return extractions.stream().anyMatch(extraction -> extraction.header().equals(header));
    }

    @Override
    public Batch intercept(Batch batch, Context context) throws IOException {
        @Nullable String[][] found = new String[extractions.size()][batch.size()];
        boolean[] isBad = new boolean[batch.size()];
        Workers.forEach((batch.size() + EVENTS_PER_STEP - 1) / EVENTS_PER_STEP, step -> {
            FieldReader reader = new FieldReader(found);
            for (int event = step * EVENTS_PER_STEP;
                    event < Math.min(batch.size(), (step + 1) * EVENTS_PER_STEP);
                    event++) {
                isBad[event] = !reader.read(batch, event);
            }
        });
        Batch result = batch;
        for (int target = 0; target < found.length; target++) {
            result = withValues(result, extractions.get(target).header(), found[target], isBad);
        }
        Rejects rejects = new Rejects(batch);
        boolean hasRejects = false;
        for (int event = 0; invalid == Invalid.DEAD_LETTER && event < isBad.length; event++) {
            if (isBad[event]) {
                rejects.add(event, "its body is not JSON");
                hasRejects = true;
            }
        }
        rejects.deadLetter(context);
        return hasRejects ? result.filter(event -> !isBad[event]) : result;
    }

    /** Sets a header. An event that is not JSON, or has no value for it, keeps the one that it has. */
    private static Batch withValues(Batch batch, String header, @Nullable String[] values, boolean[] isBad) {
        HeaderValues before = batch.header(header);
        boolean changes = false;
        for (int event = 0; event < values.length; event++) {
            if (values[event] == null || isBad[event]) {
                values[event] = before.text(event);
            } else {
                changes = true;
            }
        }
        return changes ? batch.withHeader(header, HeaderValues.ofTexts(values)) : batch;
    }

    /** Reads the fields of events on one thread. Equal values share one string, which later steps compare quickly. */
    private final class FieldReader extends JsonPaths.Walker {
        private final @Nullable String[][] values;
        private final ByteDictionary distinct = new ByteDictionary();
        private final List<String> texts = new ArrayList<>();
        private int event;

        FieldReader(@Nullable String[][] values) {
            super(new JsonScanner(false));
            this.values = values;
        }

        /** Returns whether the event is JSON. */
        boolean read(Batch batch, int index) {
            event = index;
            int from = batch.start(index);
            int to = from + batch.length(index);
            json.reset(batch.data(), to);
            try {
                if (!Utf8.isValid(batch.data(), from, to)) {
                    return false;
                }
                json.requireEnd(walk(paths, json.skipBlanks(from)));
                return true;
            } catch (JsonScanner.Malformed | BadValue e) {
                return false;
            }
        }

        @Override
        protected void found(int target, int from, int to) {
            byte first = json.peek(from);
            if (first == '{' || first == '[' || first == 'n') {
                return;
            }
            int number = distinct.find(json.data(), from, to);
            if (number == ByteDictionary.ABSENT) {
                Bytes text = new Bytes(0);
                if (first == '"') {
                    json.unescape(from, to, text);
                } else {
                    text.write(json.data(), from, to - from);
                }
                number = distinct.add(json.data(), from, to);
                texts.add(text.toString());
            }
            values[target][event] =
                    extractions.get(target).convert().apply(texts.get(number)).orElse(values[target][event]);
        }
    }
}
