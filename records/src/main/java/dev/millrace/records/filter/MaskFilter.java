package dev.millrace.records.filter;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Filter;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.records.filter.ConcealingStage.Concealer;
import dev.millrace.records.json.Json;
import dev.millrace.records.text.TextColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Replaces values, or parts of them, with asterisks. */
public final class MaskFilter {
    private static final Setting<String> KEY = Setting.text("key", "").required();
    private static final Setting<String> PATHS = Setting.list("paths", "")
            .withEntryKeys(KEY)
            .withEntryKeys(Mask.KIND, Mask.PATTERN, Mask.LENGTH, Mask.START, Mask.END);
    private static final Setting<String> COLUMNS = Setting.list(
                    "columns",
                    "Each has `name`, and may have a `type`: `all`, `email`, `regex` with a `pattern`, or `substring` with `start` and `end`. `length` fixes the number of asterisks. A json column may have `paths`, each with a `key` such as `$.user.name` and the same options.")
            .withEntryKeys(TextColumn.NAME, PATHS)
            .withEntryKeys(Mask.KIND, Mask.PATTERN, Mask.LENGTH, Mask.START, Mask.END)
            .required();

    public static final ComponentType<Filter> TYPE = new ComponentType<>(
            Filter.class,
            List.of("mask"),
            "Replaces values, or parts of them, with [asterisks](../../bulk.md#hashing-and-masking).",
            List.of(COLUMNS, Parser.STOP_ON_INVALID),
            options -> schema -> new ConcealingStage(
                    options,
                    COLUMNS,
                    schema,
                    !options.get(Parser.STOP_ON_INVALID),
                    (entry, index) -> column(entry, index, schema.field(index))));

    private record MaskedPath(JsonPath path, Mask mask) {
        void apply(Object tree) {
            for (JsonPath.Slot slot : path.slots(tree)) {
                Object value = slot.get();
                if (value != null) {
                    slot.set(mask.apply(text(value)));
                }
            }
        }
    }

    private MaskFilter() {}

    private static ConcealingStage.Column column(Settings entry, int index, Field field) {
        boolean isJson = field.type() == ColumnType.JSON;
        Mask mask = Mask.of(entry);
        Concealer concealer = isJson ? ofJson(entry, mask) : (text, out) -> out.write(mask.apply(text.toString()));
        if (!isJson && entry.isSet(PATHS)) {
            entry.warn(
                    PATHS,
                    "column " + field.name() + " is not json, so it is masked whole and its paths have no effect");
        }
        return new ConcealingStage.Column(
                index, new Field(field.name(), isJson ? ColumnType.JSON : ColumnType.STRING), () -> concealer);
    }

    /** Without paths, the whole value becomes a JSON string. */
    private static Concealer ofJson(Settings entry, Mask whole) {
        List<MaskedPath> paths = entry.items(PATHS).stream()
                .map(item -> new MaskedPath(
                        item.validate(KEY, () -> JsonPath.inside(entry.get(TextColumn.NAME), item.get(KEY))),
                        Mask.of(item)))
                .toList();
        if (paths.isEmpty()) {
            return (json, out) -> Json.writeString(whole.apply(text(Json.parse(json.toString()))), out);
        }
        return (json, out) -> out.write(
                String.valueOf(JsonPath.edit(json.toString(), tree -> paths.forEach(path -> path.apply(tree)))));
    }

    private static String text(@Nullable Object value) {
        return value instanceof String text ? text : Json.text(value);
    }
}
