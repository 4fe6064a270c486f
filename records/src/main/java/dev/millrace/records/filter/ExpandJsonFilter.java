package dev.millrace.records.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Filter;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.records.json.Json;
import dev.millrace.records.json.JsonPaths;
import dev.millrace.records.json.JsonScanner;
import dev.millrace.records.text.CellParser;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.time.TimeOptions;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns values inside a column of JSON into columns of their own. */
public final class ExpandJsonFilter implements Filter.Stage {
    private static final Setting<String> SOURCE = Setting.text(
                    "json_column_name", "The json or string column to expand.")
            .required();
    private static final Setting<String> ROOT = Setting.text(
                    "root", "What comes before each name in its path, such as `$.payload.`.")
            .byDefault("$.");
    private static final Setting<String> COLUMNS = TextColumn.withColumnKeys(
                    Setting.list(
                            "expanded_columns",
                            "Each has `name`, which is also the rest of its path, such as `user.tags[0]`, and a [`type`](../../types.md); and `format` and `timezone` for times."))
            .required();
    private static final Setting<Boolean> KEEP =
            Setting.flag("keep_expanding_json_column", false, "Whether the column of JSON stays, before the new ones.");

    public static final ComponentType<Filter> TYPE = new ComponentType<>(
            Filter.class,
            List.of("expand_json"),
            "Replaces a column of JSON with [columns for the values inside it](../../bulk.md#expanding-json).",
            List.of(
                    SOURCE,
                    ROOT,
                    COLUMNS,
                    KEEP,
                    Parser.STOP_ON_INVALID,
                    TimeOptions.DEFAULT_FORMAT,
                    TimeOptions.DEFAULT_ZONE,
                    TimeOptions.DEFAULT_DATE,
                    Setting.ignored("cache_provider", "Paths are parsed once.")),
            options -> schema -> new ExpandJsonFilter(options, schema));

    private final int source;
    private final Field sourceField;
    private final boolean keepsSource;
    private final boolean skipsInvalid;
    private final List<TextColumn> columns = new ArrayList<>();
    /** The paths that select one value at most. They are all found in one pass over the bytes. */
    private final JsonPaths plainPaths = new JsonPaths();
    /** The other paths, by their columns. Each gives an array of all that it selects. */
    private final Map<Integer, JsonPath> wildcardPaths = new LinkedHashMap<>();

    private final Schema schema;

    private ExpandJsonFilter(Settings options, Schema input) {
        source = options.validate(SOURCE, () -> input.indexOf(options.get(SOURCE)));
        sourceField = input.field(source);
        if (!sourceField.type().isText()) {
            throw options.invalid(SOURCE, "is a " + sourceField.typeName() + " column; name a json or string column");
        }
        keepsSource = options.get(KEEP);
        skipsInvalid = !options.get(Parser.STOP_ON_INVALID);
        Set<String> names = new HashSet<>(expand(input.names(), List.of()));
        for (Settings entry : options.items(COLUMNS)) {
            if (!names.add(entry.get(TextColumn.NAME))) {
                throw entry.invalid(TextColumn.NAME, "another column has this name; rename or remove that one first");
            }
            add(options, entry);
        }
        if (columns.isEmpty()) {
            throw options.invalid(COLUMNS, "list at least one column");
        }
        schema = new Schema(expand(input.fields(), TextColumn.schema(columns).fields()));
    }

    private void add(Settings options, Settings entry) {
        String root = options.get(ROOT);
        String name = entry.get(TextColumn.NAME);
        if (!root.startsWith("$") || !(root.endsWith(".") || name.startsWith(".") || name.startsWith("["))) {
            throw options.invalid(ROOT, "write a path that ends in a dot, such as $.payload.");
        }
        JsonPath path = entry.validate(TextColumn.NAME, () -> JsonPath.inside(sourceField.name(), root + name));
        if (path.hasWildcard()) {
            wildcardPaths.put(columns.size(), path);
        } else {
            plainPaths.add(path.steps().stream().map(String::valueOf).toList(), columns.size());
        }
        columns.add(TextColumn.of(options, entry));
    }

    /** Puts the new columns in the place of the source. */
    private <T> List<T> expand(List<T> old, List<T> added) {
        List<T> all = new ArrayList<>(old);
        all.addAll(source + 1, added);
        if (!keepsSource) {
            all.remove(source);
        }
        return all;
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public Page apply(Page page) {
        Expansion expansion = new Expansion(page.size());
        BitSet bad = new BitSet();
        Cells texts = page.column(source);
        for (int row = 0; row < page.size(); row++) {
            try {
                if (!texts.isNull(row)) {
                    expansion.fill(texts.data(), texts.start(row), texts.start(row) + texts.length(row), row);
                }
            } catch (BadValue e) {
                page.reject(row, e, skipsInvalid);
                bad.set(row);
            }
        }
        Page expanded = page.with(expand(page.columns(), expansion.cells));
        return bad.isEmpty() ? expanded : expanded.filter(row -> !bad.get(row));
    }

    /** Fills the new columns of one page. */
    private final class Expansion extends JsonPaths.Walker {
        private final CellParser[] parsers = TextColumn.parsers(columns);
        private final List<Cells> cells;
        private int row;

        Expansion(int rows) {
            super(new JsonScanner(true));
            cells = columns.stream()
                    .map(column -> new Cells(column.field().type(), rows))
                    .toList();
        }

        /** A blank text leaves the row's cells null. */
        void fill(byte[] data, int from, int to, int into) {
            row = into;
            json.reset(data, to);
            int start = json.skipBlanks(from);
            if (start == to) {
                return;
            }
            try {
                json.requireEnd(walk(plainPaths, start));
            } catch (JsonScanner.Malformed e) {
                throw Json.whyInvalid(data, from, to).in(sourceField);
            }
            if (!wildcardPaths.isEmpty()) {
                fillFromWildcards(Json.parse(new String(data, from, to - from, UTF_8)));
            }
        }

        private void fillFromWildcards(@Nullable Object tree) {
            wildcardPaths.forEach((column, path) -> {
                List<@Nullable Object> values = new ArrayList<>();
                path.slots(tree).stream().filter(JsonPath.Slot::exists).forEach(slot -> values.add(slot.get()));
                Collections.reverse(values);
                byte[] array = Bytes.utf8(Json.text(values));
                json.reset(array, array.length);
                found(column, 0, array.length);
            });
        }

        @Override
        protected void found(int column, int from, int to) {
            try {
                parsers[column].parseJson(json, from, to, cells.get(column), row);
            } catch (BadValue e) {
                throw e.in(columns.get(column).field());
            }
        }
    }
}
