package dev.millrace.records.filter;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Node;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Filter;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.records.json.Json;
import dev.millrace.records.text.CellParser;
import dev.millrace.records.text.ColumnTypes;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.time.TimeOptions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Picks, copies, adds and drops columns, or values inside json columns. */
public final class ColumnFilter {
    private static final Setting<String> SOURCE = Setting.text("src", "");
    private static final Setting<String> DEFAULT = Setting.text("default", "");
    private static final Setting<ColumnTypes.Name> COLUMN_TYPE =
            Setting.of("type", ValueType.oneOf(ColumnTypes.Name.class), "");
    private static final Setting<String> COLUMNS = entryList(
            "columns",
            "The columns to keep, in this order. Each has `name`, and may have `src` to copy from and `default` for nulls. A new one needs `type`. A name may be a path such as `$.column.key[*]`.");
    private static final Setting<String> ADD = entryList("add_columns", "Columns to add, in the same form.");
    private static final Setting<String> DROP = entryList("drop_columns", "Columns to drop, each with its `name`.");

    public static final ComponentType<Filter> TYPE = new ComponentType<>(
            Filter.class,
            List.of("column"),
            "Picks, copies, adds and drops columns.",
            List.of(COLUMNS, ADD, DROP, TimeOptions.DEFAULT_FORMAT, TimeOptions.DEFAULT_ZONE),
            options -> schema -> new ColumnFilter(options, schema).bind());

    private record OutputColumn(Field field, Function<Page, Cells> cells) {
        /** Edits the values of a json column, after which they may no longer be of its logical type. */
        OutputColumn map(UnaryOperator<@Nullable Object> change) {
            return new OutputColumn(field.withLogicalType(null), page -> {
                Cells from = cells.apply(page);
                Cells to = new Cells(field.type(), page.size());
                for (int row = 0; row < page.size(); row++) {
                    to.set(row, change.apply(from.get(row)));
                }
                return to;
            });
        }
    }

    private final Settings options;
    private final Schema input;
    private final List<OutputColumn> columns = new ArrayList<>();

    private ColumnFilter(Settings options, Schema input) {
        this.options = options;
        this.input = input;
    }

    private Filter.Stage bind() {
        if (options.isSet(COLUMNS) && options.isSet(DROP)) {
            throw options.invalid(DROP, "cannot be used together with columns");
        }
        if (options.isSet(COLUMNS)) {
            keep(options.items(COLUMNS));
        } else {
            IntStream.range(0, input.size()).mapToObj(this::unchanged).forEach(columns::add);
        }
        options.items(DROP).forEach(this::drop);
        options.items(ADD).forEach(this::add);
        if (columns.isEmpty()) {
            throw options.invalid(Settings.TYPE, "leaves no column");
        }
        return new Filter.Stateless(
                schema(),
                page -> page.with(columns.stream()
                        .map(column -> column.cells().apply(page))
                        .toList()));
    }

    private Schema schema() {
        return new Schema(columns.stream().map(OutputColumn::field).toList());
    }

    private static Setting<String> entryList(String key, String about) {
        return Setting.list(key, about)
                .withEntryKeys(TextColumn.NAME, SOURCE, DEFAULT, COLUMN_TYPE, TimeOptions.FORMAT, TimeOptions.ZONE)
                .withEntryKeys(ColumnTypes.PARAMETERS.toArray(Setting<?>[]::new));
    }

    private OutputColumn unchanged(int index) {
        return new OutputColumn(input.field(index), page -> page.column(index));
    }

    private void keep(List<Settings> entries) {
        Map<String, List<JsonPath>> inner = new LinkedHashMap<>();
        List<Settings> ordered = new ArrayList<>(entries);
        ordered.sort(Comparator.comparing(
                entry -> !JsonPath.of(entry, TextColumn.NAME).steps().isEmpty()));
        for (Settings entry : ordered) {
            JsonPath path = JsonPath.of(entry, TextColumn.NAME);
            if (!path.steps().isEmpty()) {
                if (!schema().names().contains(path.column())) {
                    columns.add(unchanged(entry.validate(TextColumn.NAME, () -> path.columnIn(input))));
                }
                inner.computeIfAbsent(path.column(), any -> new ArrayList<>()).add(path);
            }
            add(entry);
        }
        inner.values().forEach(paths -> edit(paths.get(0).columnIn(schema()), tree -> JsonPath.retain(tree, paths, 0)));
    }

    private void drop(Settings entry) {
        JsonPath path = JsonPath.of(entry, TextColumn.NAME);
        int index = entry.validate(TextColumn.NAME, () -> path.columnIn(schema()));
        if (path.steps().isEmpty()) {
            columns.remove(index);
        } else {
            edit(index, tree -> path.slots(tree).forEach(JsonPath.Slot::remove));
        }
    }

    private void add(Settings entry) {
        JsonPath path = JsonPath.of(entry, TextColumn.NAME);
        if (!path.steps().isEmpty()) {
            addInside(entry, path);
            return;
        }
        String source = entry.find(SOURCE).orElse(path.column());
        if (!entry.isSet(SOURCE) && !input.names().contains(source) && entry.isSet(COLUMN_TYPE)) {
            Field declared = TextColumn.of(options, entry).field();
            Field field = new Field(source, declared.type()).withLogicalType(declared.logicalType());
            addWithDefault(entry, field, page -> new Cells(field.type(), page.size()));
        } else {
            int index = entry.validate(entry.isSet(SOURCE) ? SOURCE : TextColumn.NAME, () -> input.indexOf(source));
            addWithDefault(entry, input.field(index).named(path.column()), page -> page.column(index));
        }
    }

    private void addWithDefault(Settings entry, Field field, Function<Page, Cells> source) {
        Optional<Object> exact = exactDefault(entry, field);
        Object fallback = exact.isPresent() ? exact.get() : defaultOf(entry, field.type());
        if (fallback == null) {
            columns.add(new OutputColumn(field, source));
            return;
        }
        Cells constant = new Cells(field.type(), 1);
        constant.set(0, fallback);
        columns.add(new OutputColumn(
                exact.isPresent() ? field : field.withLogicalType(null),
                page -> source.apply(page).withNullsAs(constant, page.size())));
    }

    /** Reads a default as a value of the column's logical type. One that does not fit takes that type away from the column. */
    private Optional<Object> exactDefault(Settings entry, Field field) {
        if (field.logicalType() == null) {
            return Optional.empty();
        }
        TextColumn iso = TextColumn.iso(field);
        TimeOptions given = TimeOptions.of(options, entry, TimeOptions.DEFAULT_FORMAT);
        for (TimeOptions times : List.of(given, iso.times())) {
            Cells cell = new Cells(field.type(), 1);
            try {
                defaultText(entry)
                        .ifPresent(
                                text -> new CellParser(new TextColumn(field, times, Optional.empty(), iso.children()))
                                        .parse(text, cell, 0));
                return Optional.ofNullable(cell.get(0));
            } catch (BadValue e) {
                if (times.equals(iso.times())
                        && !input.names().contains(entry.find(SOURCE).orElse(field.name()))) {
                    throw entry.invalid(DEFAULT, String.valueOf(e.getMessage()));
                }
            }
        }
        return Optional.empty();
    }

    private static Optional<String> defaultText(Settings entry) {
        return Optional.ofNullable(entry.node().members().get(DEFAULT.key()))
                .filter(given -> given.plain() != null)
                .map(given -> given instanceof Node.Scalar scalar ? scalar.text() : Json.text(given.plain()));
    }

    private @Nullable Object defaultOf(Settings entry, ColumnType type) {
        TimeOptions times = TimeOptions.of(options, entry, TimeOptions.DEFAULT_FORMAT);
        return defaultText(entry)
                .map(text -> entry.validate(DEFAULT, () -> Casts.cast(text, type, times)))
                .orElse(null);
    }

    private void addInside(Settings entry, JsonPath path) {
        JsonPath source = entry.isSet(SOURCE) ? JsonPath.of(entry, SOURCE) : path;
        if (!source.column().equals(path.column()) || source.steps().isEmpty()) {
            throw entry.invalid(SOURCE, "write a path in the same column as the name");
        }
        ColumnType type =
                entry.isSet(COLUMN_TYPE) ? TextColumn.of(options, entry).field().type() : ColumnType.STRING;
        Object given = defaultOf(entry, type);
        Object fallback = type == ColumnType.JSON && given != null ? Json.parse((String) given) : given;
        edit(entry.validate(TextColumn.NAME, () -> path.columnIn(schema())), tree -> {
            List<JsonPath.Slot> from = source.slots(tree);
            List<JsonPath.Slot> to = path.slots(tree);
            for (int i = 0; i < to.size(); i++) {
                Object value = from.isEmpty()
                        ? null
                        : from.get(Math.min(i, from.size() - 1)).get();
                to.get(i).set(value != null ? value : fallback);
            }
        });
    }

    private void edit(int index, Consumer<Object> change) {
        columns.set(index, columns.get(index).map(text -> JsonPath.edit(text, change)));
    }
}
