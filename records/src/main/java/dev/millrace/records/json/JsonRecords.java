package dev.millrace.records.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.records.ColumnFinder;
import dev.millrace.records.text.ByteSearch;
import dev.millrace.records.text.Chunk;
import dev.millrace.records.text.Separators;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.text.TextFile;
import dev.millrace.records.text.TextInput;
import dev.millrace.records.text.TextParser;
import dev.millrace.records.text.Utf8;
import dev.millrace.records.time.TimeOptions;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The json and jsonl parsers. */
public final class JsonRecords extends TextParser implements ColumnFinder {
    private enum Escapes {
        PASSTHROUGH,
        SKIP,
        UNESCAPE
    }

    private static final ValueType<List<String>> POINTER = new ValueType<>("JSON Pointer", text -> {
        if (!text.isEmpty() && !text.startsWith("/")) {
            throw new IllegalArgumentException("write a JSON Pointer such as /user/id");
        }
        return Stream.of(text.split("/", -1))
                .skip(1)
                .map(step -> step.replace("~1", "/").replace("~0", "~"))
                .toList();
    });
    private static final Setting<List<String>> ELEMENT_AT = Setting.of("element_at", POINTER, "Where the value is.");
    private static final Setting<List<String>> ROOT =
            Setting.of("root", POINTER, "Where the record, or the array of them, is in each value.");
    private static final Setting<Escapes> ESCAPES = Setting.of(
                    "invalid_string_escapes",
                    ValueType.oneOf(Escapes.class),
                    "Whether an escape that JSON lacks makes a bad row, is dropped, or loses its backslash.")
            .byDefault(Escapes.PASSTHROUGH);
    private static final Setting<Boolean> DEFAULT_TYPECAST = Setting.flag(
            "default_typecast",
            true,
            "Whether a string may give a number or a boolean. A column can set its own `typecast`.");
    private static final Setting<Boolean> TYPECAST =
            Setting.of("typecast", ValueType.BOOLEAN, "The same for one column.");
    private static final Setting<Boolean> CATCH_ALL =
            Setting.flag("catch_all", false, "Whether this json column gets the members that no other column takes.");
    private static final Setting<?>[] COLUMN_KEYS = {
        ELEMENT_AT, TYPECAST, CATCH_ALL, Separators.DECIMAL, Separators.THOUSANDS
    };
    private static final Setting<String> COLUMNS = TextColumn.declare(
                    "As for csv; `element_at` is a JSON Pointer to a column's value, and a json column with `catch_all: true` gets the members that no other takes. Without them there is one json column, `record`.")
            .withEntryKeys(COLUMN_KEYS);
    private static final Setting<String> NEWLINE = Setting.ignored("newline", "Every line end counts.");
    private static final byte[] COMMENT = Bytes.utf8("//");
    private static final byte[] FENCE = Bytes.utf8("```");
    private static final Pattern ESCAPE = Pattern.compile("(\\\\(?:[\"\\\\/bfnrt]|u\\p{XDigit}{4}))|\\\\(.)");

    public static final ComponentType<Parser> JSON = new ComponentType<>(
            Parser.class,
            List.of("json"),
            "Reads a sequence of JSON objects, on one line each or on many. A missing member is null.",
            List.of(
                    COLUMNS,
                    ROOT,
                    ESCAPES,
                    STOP_ON_INVALID,
                    TextInput.CHARSET,
                    TimeOptions.DEFAULT_FORMAT,
                    TimeOptions.DEFAULT_ZONE,
                    TimeOptions.DEFAULT_DATE,
                    NEWLINE,
                    Setting.ignored("flatten_json_array", "The items of an array are always records.")),
            JsonRecords::new);

    public static final ComponentType<Parser> JSON_LINES = new ComponentType<>(
            Parser.class,
            List.of("jsonl"),
            "Reads JSON Lines into typed columns.",
            List.of(
                    TextColumn.COLUMNS.withEntryKeys(COLUMN_KEYS),
                    DEFAULT_TYPECAST,
                    STOP_ON_INVALID,
                    TextInput.CHARSET,
                    TimeOptions.DEFAULT_FORMAT,
                    TimeOptions.DEFAULT_ZONE,
                    TimeOptions.DEFAULT_DATE,
                    NEWLINE),
            JsonRecords::new);

    private final JsonRows.Projection projection;
    private final Set<String> usedMembers = new HashSet<>();
    private final List<String> root;
    private final Escapes escapes;

    private JsonRecords(Settings options) {
        super(options, TextColumn.list(withColumns(options), COLUMNS));
        projection = project(options, withColumns(options).items(COLUMNS));
        root = options.find(ROOT).orElse(List.of());
        escapes = options.get(ESCAPES);
    }

    private JsonRows.Projection project(Settings options, List<Settings> entries) {
        JsonPaths paths = new JsonPaths();
        Set<Integer> strict = new HashSet<>();
        int catchAll = -1;
        for (int i = 0; i < entries.size(); i++) {
            Settings entry = entries.get(i);
            if (!entry.get(CATCH_ALL)) {
                List<String> path =
                        entry.find(ELEMENT_AT).orElse(List.of(schema.field(i).name()));
                paths.add(path, i);
                path.stream().limit(1).forEach(usedMembers::add);
            } else if (catchAll < 0
                    && entries.size() > 1
                    && schema.field(i).type() == ColumnType.JSON
                    && schema.field(i).logicalType() == null) {
                catchAll = i;
            } else {
                throw entry.invalid(CATCH_ALL, "is for one column of the type json, beside others");
            }
            if (!entry.find(TYPECAST).orElse(options.get(DEFAULT_TYPECAST))) {
                strict.add(i);
            }
        }
        return new JsonRows.Projection(paths, strict, catchAll);
    }

    private static Settings withColumns(Settings options) {
        Map<String, String> wholeRecord = Map.of("name", "record", "type", "json", "element_at", "");
        return options.isSet(COLUMNS) ? options : options.withDefaults(Map.of("columns", List.of(wholeRecord)));
    }

    @Override
    public void read(TextFile file, PageConsumer consumer) throws IOException {
        JsonFraming framing = new JsonFraming(root.isEmpty());
        file.skipLoaded(framing);
        Deque<JsonFraming> atStart = new ArrayDeque<>(List.of(framing.copy()));
        file.split(framing, chunk -> {
            JsonFraming own = atStart.removeFirst();
            atStart.add(framing.copy());
            consumer.add(() -> new Rows(false).parse(chunk, own));
        });
    }

    @Override
    public Optional<RecordReader> recordReader() {
        return charset.equals(UTF_8) ? Optional.of(new Rows(true)) : Optional.empty();
    }

    /** A number that a long cannot hold, an object and an array are kept as their text. */
    @Override
    public List<Field> unusedIn(byte[] data, int from, int to) {
        List<Field> found = new ArrayList<>();
        try {
            return !root.isEmpty()
                    ? found
                    : Json.readWhole(data, from, to, json -> {
                        while (json.nextToken() == JsonToken.FIELD_NAME) {
                            String name = json.currentName();
                            if (json.nextToken() != JsonToken.VALUE_NULL && !usedMembers.contains(name)) {
                                found.add(new Field(name, typeOf(json)));
                            }
                            json.skipChildren();
                        }
                        return found;
                    });
        } catch (BadValue notOneObject) {
            return List.of();
        }
    }

    private static ColumnType typeOf(JsonParser json) throws IOException {
        return switch (json.currentToken()) {
            case VALUE_TRUE, VALUE_FALSE -> ColumnType.BOOLEAN;
            case VALUE_NUMBER_FLOAT -> ColumnType.DOUBLE;
            case VALUE_NUMBER_INT ->
                json.getNumberType() == JsonParser.NumberType.BIG_INTEGER ? ColumnType.STRING : ColumnType.LONG;
            default -> ColumnType.STRING;
        };
    }

    private final class Rows implements RecordReader {
        private final JsonRows rows = new JsonRows(projection, columns);
        private final boolean readsEvents;
        private long unusedMembers;

        Rows(boolean readsEvents) {
            this.readsEvents = readsEvents;
        }

        @Override
        public long takeUnusedMembers() {
            long count = unusedMembers;
            unusedMembers = 0;
            return count;
        }

        Page parse(Chunk chunk, JsonFraming framing) {
            Page page = new Page(schema, chunk.rowsFor(schema), chunk);
            readValues(chunk.data(), 0, chunk.length(), framing, chunk.isLast(), page);
            return page;
        }

        @Override
        public void read(byte[] data, int from, int to, Page page) {
            if (from < to && data[from] == '{') {
                readValue(data, from, to, page);
            } else {
                readValues(data, from, to, new JsonFraming(root.isEmpty()), true, page);
            }
        }

        private void readValues(byte[] data, int from, int to, JsonFraming framing, boolean last, Page page) {
            boolean isPlain = root.isEmpty() && escapes == Escapes.PASSTHROUGH && Utf8.isValid(data, from, to);
            for (int at = from, end; (at = framing.skipGap(data, at, to)) < to; at = end) {
                end = isPlain && data[at] == '{' ? readIfGood(data, at, to, page) : at;
                if (end > at) {
                    continue;
                }
                end = framing.valueEnd(data, at, to);
                end = end == JsonFraming.UNFINISHED ? framing.brokenEnd(data, at, to) : end;
                end = withoutLineEnds(data, end == JsonFraming.UNFINISHED ? to : end);
                if (!ByteSearch.startsWith(data, at, end, COMMENT) && !ByteSearch.startsWith(data, at, end, FENCE)) {
                    readValue(data, at, end, page);
                }
            }
            if (last && framing.isInsideArray()) {
                page.reject(to, to, new BadValue("the input ends inside an array; it may have been cut"), skipsInvalid);
            }
        }

        /** A broken value is rejected with the same text whether or not it is the last one of its chunk. */
        private static int withoutLineEnds(byte[] data, int to) {
            int end = to;
            while (data[end - 1] == '\n' || data[end - 1] == '\r') {
                end--;
            }
            return end;
        }

        /** Reads an object whose end is not known yet, and returns that end. If it is bad, this adds no row and returns its start. */
        private int readIfGood(byte[] data, int from, int to, Page page) {
            try {
                int end = rows.fillFirst(data, from, to, page);
                endRow(from, end, page);
                return end;
            } catch (BadValue | JsonScanner.Malformed e) {
                return from;
            }
        }

        /** A stream has no end at which to notice a table of nulls, so there a record that fits no column is bad. */
        private void endRow(int from, int to, Page page) {
            if (readsEvents && !rows.hasMatched()) {
                throw new BadValue("the record has none of the columns");
            }
            unusedMembers += rows.unusedMembers();
            page.endRow(from, to);
        }

        private void readValue(byte[] data, int from, int to, Page page) {
            try {
                if (!Utf8.isValid(data, from, to)) {
                    throw TextInput.notIn(charset);
                }
                if (escapes == Escapes.PASSTHROUGH) {
                    fill(data, from, to, 0, page);
                } else {
                    byte[] repaired = withoutInvalidEscapes(data, from, to);
                    fill(repaired, 0, repaired.length, from, page);
                }
            } catch (BadValue e) {
                page.reject(from, to, e, skipsInvalid);
            }
        }

        /** Adds the records of one value. Adding {@code shift} to an offset in these bytes gives the offset in the page's origin. */
        private void fill(byte[] data, int from, int to, int shift, Page page) {
            if (root.isEmpty()) {
                rows.fill(data, from, to, page);
                endRow(shift + from, shift + to, page);
                return;
            }
            List<int[]> records = new ArrayList<>();
            if (!Json.<Boolean>readWhole(data, from, to, json -> locate(json, 0, records))) {
                throw new BadValue("this value has nothing at root");
            }
            for (int[] record : records) {
                int start = from + record[0];
                int end = from + record[1];
                try {
                    rows.fill(data, start, end, page);
                    endRow(shift + start, shift + end, page);
                } catch (BadValue e) {
                    page.reject(shift + start, shift + end, e, skipsInvalid);
                }
            }
        }
    }

    /** Consumes the value that a parser is on, and adds the start and end offset of each record at {@code root} to a list. */
    private boolean locate(JsonParser json, int depth, List<int[]> records) throws IOException {
        boolean found = depth >= root.size();
        if (found && (depth > root.size() || json.currentToken() != JsonToken.START_ARRAY)) {
            int start = (int) json.currentTokenLocation().getByteOffset();
            json.skipChildren().finishToken();
            records.add(new int[] {start, (int) json.currentLocation().getByteOffset()});
        } else if (json.currentToken().isStructStart()) {
            for (int index = 0; !json.nextToken().isStructEnd(); index++) {
                String step =
                        json.currentToken() == JsonToken.FIELD_NAME ? json.currentName() : Integer.toString(index);
                if (json.currentToken() == JsonToken.FIELD_NAME) {
                    json.nextToken();
                }
                if (depth == root.size() || step.equals(root.get(depth))) {
                    found |= locate(json, depth + 1, records);
                } else {
                    json.skipChildren();
                }
            }
        }
        return found;
    }

    private byte[] withoutInvalidEscapes(byte[] data, int from, int to) {
        return ESCAPE.matcher(new String(data, from, to - from, UTF_8))
                .replaceAll(escapes == Escapes.SKIP ? "$1" : "$1$2")
                .getBytes(UTF_8);
    }
}
