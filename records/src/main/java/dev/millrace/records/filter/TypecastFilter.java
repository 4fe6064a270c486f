package dev.millrace.records.filter;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Filter;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.records.json.Json;
import dev.millrace.records.text.CellParser;
import dev.millrace.records.text.ColumnTypes;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.time.TimeOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Changes the types of columns, or of values inside json columns. */
public final class TypecastFilter implements Filter.Stage {
    private static final Setting<String> COLUMNS = TextColumn.declare(
            "Each has `name`, which may be a path such as `$.column.key`, and a [`type`](../../types.md); and `format` and `timezone` for times.");

    public static final ComponentType<Filter> TYPE = new ComponentType<>(
            Filter.class,
            List.of("typecast"),
            "Changes types. A double loses its fraction as a long, and a time is a number of seconds.",
            List.of(
                    COLUMNS,
                    Parser.STOP_ON_INVALID,
                    TimeOptions.DEFAULT_FORMAT,
                    TimeOptions.DEFAULT_ZONE,
                    TimeOptions.DEFAULT_DATE),
            options -> schema -> new TypecastFilter(options, schema));

    private record Cast(int column, Field from, JsonPath path, TextColumn to) {
        Cells apply(Cells cells, int rows, Map<Integer, BadValue> bad) {
            Cells cast = new Cells(path.steps().isEmpty() ? to.field().type() : ColumnType.JSON, rows);
            CellParser parser = new CellParser(to);
            boolean isParsed = from.type() == ColumnType.STRING
                    && from.logicalType() == null
                    && path.steps().isEmpty();
            for (int row = 0; row < rows; row++) {
                try {
                    if (cells.isNull(row)) {
                        continue;
                    }
                    if (isParsed) {
                        parser.parse(cells.data(), cells.start(row), cells.start(row) + cells.length(row), cast, row);
                    } else if (!path.steps().isEmpty()) {
                        cast.set(
                                row,
                                JsonPath.edit(
                                        cells.get(row), tree -> path.slots(tree).forEach(this::castInPlace)));
                    } else if (to.field().logicalType() != null) {
                        Casts.castToLogical(from, cells, row, to, parser, cast);
                    } else {
                        cast.set(row, Casts.cast(cells.get(row), from, cast.type(), to.times()));
                    }
                } catch (BadValue e) {
                    bad.putIfAbsent(row, e.in(from));
                }
            }
            return cast;
        }

        private void castInPlace(JsonPath.Slot slot) {
            Object old = slot.get();
            if (old != null) {
                ColumnType type = to.field().type();
                Object cast = Casts.cast(
                        old instanceof Map<?, ?> || old instanceof List<?> ? Json.text(old) : old, type, to.times());
                slot.set(type == ColumnType.JSON && cast != null ? Json.parse((String) cast) : cast);
            }
        }
    }

    private final List<Cast> casts = new ArrayList<>();
    private final Schema schema;
    private final boolean skipsInvalid;

    private TypecastFilter(Settings options, Schema input) {
        List<Field> fields = new ArrayList<>(input.fields());
        for (Settings entry : options.items(COLUMNS)) {
            JsonPath path = JsonPath.of(entry, TextColumn.NAME);
            int column = entry.validate(TextColumn.NAME, () -> path.columnIn(new Schema(fields)));
            TextColumn to = TextColumn.of(options, entry);
            Field from = fields.get(column);
            if (!path.steps().isEmpty() && to.field().logicalType() != null) {
                throw entry.invalid(
                        ColumnTypes.TYPE,
                        "a value inside JSON can become a boolean, long, double, string, timestamp or json");
            }
            casts.add(new Cast(column, from, path, to));
            fields.set(
                    column,
                    path.steps().isEmpty()
                            ? new Field(path.column(), to.field().type()).withLogicalType(logicalType(from, to.field()))
                            : from.withLogicalType(null));
        }
        schema = new Schema(fields);
        skipsInvalid = !options.get(Parser.STOP_ON_INVALID);
    }

    /** Embulk's configs cast a database's decimals and dates to the types that Embulk gives them anyway. Those keep their digits and days. */
    private static @Nullable LogicalType logicalType(Field from, Field to) {
        boolean isEmbulks = (from.logicalType() instanceof LogicalType.Decimal && from.type() == ColumnType.DOUBLE)
                || (from.logicalType() instanceof LogicalType.Date date && date.placedIn() != null);
        return to.logicalType() == null && to.type() == from.type() && isEmbulks
                ? from.logicalType()
                : to.logicalType();
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public Page apply(Page page) {
        List<Cells> columns = new ArrayList<>(page.columns());
        Map<Integer, BadValue> bad = new TreeMap<>();
        for (Cast cast : casts) {
            columns.set(cast.column(), cast.apply(columns.get(cast.column()), page.size(), bad));
        }
        bad.forEach((row, why) -> page.reject(row, why, skipsInvalid));
        return bad.isEmpty() ? page.with(columns) : page.with(columns).filter(row -> !bad.containsKey(row));
    }
}
