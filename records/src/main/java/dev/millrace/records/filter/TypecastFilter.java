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
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.time.TimeOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Changes the types of columns, or of values inside json columns. */
public final class TypecastFilter implements Filter.Stage {
    private static final Setting<String> COLUMNS = Setting.list(
                    "columns",
                    "Each has `name`, which may be a path such as `$.column.key`, and `type`; and `format` and `timezone` for times.")
            .withEntryKeys(TextColumn.NAME, TextColumn.TYPE, TimeOptions.FORMAT, TimeOptions.ZONE, TimeOptions.DATE);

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

    private record Cast(int column, Field from, JsonPath path, ColumnType type, TimeOptions times) {
        @Nullable
        Object apply(@Nullable Object value) {
            if (path.steps().isEmpty()) {
                return Casts.cast(value, from, type, times);
            }
            return JsonPath.edit(value, tree -> path.slots(tree).forEach(this::castInPlace));
        }

        private void castInPlace(JsonPath.Slot slot) {
            Object old = slot.get();
            if (old != null) {
                Object cast = Casts.cast(
                        old instanceof Map<?, ?> || old instanceof List<?> ? Json.text(old) : old, type, times);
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
            TimeOptions times = TimeOptions.of(options, entry, TimeOptions.DEFAULT_FORMAT);
            Cast cast = new Cast(column, fields.get(column), path, entry.get(TextColumn.TYPE), times);
            if (path.steps().isEmpty()) {
                LogicalType kept =
                        cast.type() == cast.from().type() ? cast.from().logicalType() : null;
                fields.set(column, new Field(path.column(), cast.type()).withLogicalType(kept));
            }
            casts.add(cast);
        }
        schema = new Schema(fields);
        skipsInvalid = !options.get(Parser.STOP_ON_INVALID);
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
            Cells from = columns.get(cast.column());
            Cells to = new Cells(cast.path().steps().isEmpty() ? cast.type() : ColumnType.JSON, page.size());
            for (int row = 0; row < page.size(); row++) {
                try {
                    to.set(row, cast.apply(from.get(row)));
                } catch (BadValue e) {
                    bad.putIfAbsent(row, e.in(schema.field(cast.column())));
                }
            }
            columns.set(cast.column(), to);
        }
        bad.forEach((row, why) -> page.reject(row, why, skipsInvalid));
        return page.with(columns).filter(row -> !bad.containsKey(row));
    }
}
