package dev.millrace.records.text;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Schema;
import dev.millrace.records.time.TimeFormat;
import dev.millrace.records.time.TimeOptions;
import java.util.List;
import java.util.Optional;

/**
 * An entry of a {@code columns} list: a column whose values come as text.
 *
 * @param separators empty if its numbers are plain
 */
public record TextColumn(Field field, TimeOptions times, Optional<Separators> separators) {
    public static final Setting<String> NAME =
            Setting.text("name", "The column's name.").required();
    public static final Setting<ColumnType> TYPE = Setting.of(
                    "type", ValueType.oneOf(ColumnType.class), "The column's type.")
            .required();
    public static final Setting<String> COLUMNS = declare(
                    "Each has `name` and `type`, and may have its own `format`, `timezone` and `date`. Numbers in text may have a `decimal_separator` and a `thousands_separator`.")
            .required();

    public TextColumn(Field field, TimeOptions times) {
        this(field, times, Optional.empty());
    }

    /** Declares {@code columns} with the usual keys of an entry. A component can add more, such as the {@link Separators}. */
    public static Setting<String> declare(String about) {
        return Setting.list("columns", about)
                .withEntryKeys(
                        NAME,
                        TYPE,
                        TimeOptions.FORMAT,
                        TimeOptions.ZONE,
                        TimeOptions.DATE,
                        Setting.ignored("index", ""));
    }

    /** Reads the columns that a component declares with that setting. */
    public static List<TextColumn> list(Settings component, Setting<String> declared) {
        List<TextColumn> columns = component.items(declared).stream()
                .map(column -> new TextColumn(
                        new Field(
                                column.get(NAME),
                                column.get(TYPE),
                                column.find(TimeOptions.FORMAT).map(TimeFormat::toString)),
                        TimeOptions.of(component, column, TimeOptions.DEFAULT_FORMAT),
                        declared.entryKeys().contains(Separators.DECIMAL) ? Separators.of(column) : Optional.empty()))
                .toList();
        if (columns.isEmpty()) {
            throw component.invalid(COLUMNS, "list at least one column");
        }
        return columns;
    }

    public static Schema schema(List<TextColumn> columns) {
        return new Schema(columns.stream().map(TextColumn::field).toList());
    }

    /** Creates a parser for each column. The parsers must be used by one thread only. */
    public static CellParser[] parsers(List<TextColumn> columns) {
        return columns.stream().map(CellParser::new).toArray(CellParser[]::new);
    }
}
