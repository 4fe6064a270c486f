package dev.millrace.agent.interceptor;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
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

/** Checks that bodies are JSON and copies fields into headers, which takes one pass in place. Then it changes fields. */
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

    private static final Setting<String> ADD = Setting.text(
                    "add",
                    "`add.origin.host = host` writes a header's value into a field, as a string. An event without the header stays as it is.")
            .with(Setting.Trait.FAMILY);
    private static final Setting<List<String>> DROP =
            Setting.of("drop", ValueType.NAMES, "The fields to remove. Headers are copied from them first.");
    private static final Setting<List<String>> HASH = Setting.of(
            "hash",
            ValueType.NAMES,
            "The fields to replace by the SHA-256 of their text, in lower-case hex. A null stays null. Headers are copied from them first.");
    private static final Setting<String> HASH_KEY = Setting.text(
                    "hash.key",
                    "A secret that makes the hash an HMAC-SHA256. Without one, values such as phone numbers can be found by trying them all.")
            .with(Setting.Trait.SECRET);

    public static final ComponentType<Interceptor> TYPE = new ComponentType<>(
            Interceptor.class,
            List.of("json"),
            "Copies fields of a JSON body into headers, takes the event's time from one, adds, drops or hashes fields, and sets invalid JSON aside.",
            List.of(FIELDS, TIME_FIELD, TIME_FORMAT, TIME_ZONE, ADD, DROP, HASH, HASH_KEY, INVALID),
            JsonInterceptor::new);

    /** Fewer events than this are not worth sharing among threads. */
    private static final int EVENTS_PER_STEP = 512;

    /** A header that is set from a field. The conversion gives nothing for a text that is to leave the header alone. */
    private record Extraction(String header, Function<String, Optional<String>> convert) {}

    private final JsonPaths paths = new JsonPaths();
    private final List<Extraction> extractions = new ArrayList<>();
    private final JsonEdits edits = new JsonEdits();
    private final Optional<String> hashKey;
    private final Invalid invalid;

    private JsonInterceptor(Settings settings) {
        invalid = settings.get(INVALID);
        settings.family(FIELDS).forEach((header, path) -> extract(header, path, Optional::of));
        EventTimes times = new EventTimes(
                settings.find(TIME_FORMAT), settings.find(TIME_ZONE).orElse(ZoneId.systemDefault()));
        settings.find(TIME_FIELD)
                .ifPresent(path ->
                        extract("timestamp", path, text -> times.parse(text).map(String::valueOf)));
        settings.family(ADD).forEach((path, header) -> {
            if (!edits.add(steps(path), JsonEdits.Action.SET, header)) {
                throw settings.invalid(ADD, ADD.key() + "." + path, overlap(path));
            }
        });
        addEdits(settings, DROP, JsonEdits.Action.DROP);
        addEdits(settings, HASH, JsonEdits.Action.HASH);
        hashKey = settings.find(HASH_KEY);
        if (settings.mentions(HASH_KEY) && hashKey.orElse("").isEmpty()) {
            throw settings.invalid(HASH_KEY, "the key is empty; give one, or remove the line for a hash without a key");
        }
    }

    private void addEdits(Settings settings, Setting<List<String>> fields, JsonEdits.Action action) {
        for (String path : settings.find(fields).orElse(List.of())) {
            if (!edits.add(steps(path), action, null)) {
                throw settings.invalid(fields, overlap(path));
            }
        }
    }

    private static String overlap(String path) {
        return path + " overlaps another field that is added, dropped or hashed; use a second json interceptor for it";
    }

    private static List<String> steps(String path) {
        return List.of(path.startsWith("/") ? path.substring(1).split("/", -1) : path.split("\\.", -1));
    }

    private void extract(String header, String path, Function<String, Optional<String>> convert) {
        paths.add(steps(path), extractions.size());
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
        if (!edits.isEmpty()) {
            result = edited(result, isBad);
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

    /** Changes the bodies that are JSON, and marks those as bad that cannot be changed. */
    private Batch edited(Batch batch, boolean[] isBad) {
        JsonEditor editor = new JsonEditor(edits, hashKey, batch);
        BatchBuilder bodies = new BatchBuilder(batch.size(), batch.bytes());
        for (int event = 0; event < batch.size(); event++) {
            isBad[event] = isBad[event] || !editor.edit(event, bodies);
            if (isBad[event]) {
                bodies.add(batch.data(), batch.start(event), batch.length(event));
            }
        }
        return bodies.build(batch.arrival()).withHeaders(batch.headers()).derivedFrom(batch, event -> event);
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
