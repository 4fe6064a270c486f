package dev.millrace.records.text;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Schema;
import dev.millrace.records.time.TimeFormat;
import dev.millrace.records.time.TimeOptions;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An entry of a {@code columns} list: a column whose values come as text.
 *
 * @param separators empty if its numbers are plain
 * @param children the same for the values inside a list, a map or a struct
 */
public record TextColumn(Field field, TimeOptions times, Optional<Separators> separators, List<TextColumn> children) {
    public static final Setting<String> NAME =
            Setting.text("name", "The column's name.").required();

    /** The keys of an entry that every component takes. */
    private static final Setting<?>[] KEYS = Stream.of(
                    Stream.of(NAME, ColumnTypes.TYPE),
                    ColumnTypes.PARAMETERS.stream(),
                    Stream.of(TimeOptions.FORMAT, TimeOptions.ZONE, TimeOptions.DATE))
            .flatMap(keys -> keys)
            .toArray(Setting<?>[]::new);

    public static final Setting<String> COLUMNS = declare(
                    "Each has `name` and a [`type`](../../types.md), and may have its own `format`, `timezone` and `date`. Numbers in text may have a `decimal_separator` and a `thousands_separator`.")
            .required();

    /** Parquet's levels are kept in a byte, and each list takes two. */
    public static final int MAX_DEPTH = 32;

    public TextColumn(Field field, TimeOptions times) {
        this(field, times, Optional.empty(), List.of());
    }

    /** Returns the column that reads a field's values as {@link IsoText} writes them. */
    public static TextColumn iso(Field field) {
        List<Field> children = field.logicalType() instanceof LogicalType.Nested nested ? nested.children() : List.of();
        return new TextColumn(
                field,
                new TimeOptions(IsoText.format(field), ZoneOffset.UTC, LocalDate.EPOCH),
                Optional.empty(),
                children.stream().map(TextColumn::iso).toList());
    }

    /** Declares {@code columns} with the usual keys of an entry. A component can add more, such as the {@link Separators}. */
    public static Setting<String> declare(String about) {
        return withColumnKeys(Setting.list("columns", about));
    }

    /** Declares that each entry of a list has the usual keys of a column. */
    public static Setting<String> withColumnKeys(Setting<String> list) {
        return list.withEntryKeys(KEYS).withEntryKeys(Setting.ignored("index", ""));
    }

    /** Reads the columns that a component declares with that setting. */
    public static List<TextColumn> list(Settings component, Setting<String> declared) {
        List<TextColumn> columns = component.items(declared).stream()
                .map(entry -> of(component, entry)
                        .withSeparators(entry, declared.entryKeys().contains(Separators.DECIMAL)))
                .toList();
        if (columns.isEmpty()) {
            throw component.invalid(COLUMNS, "list at least one column");
        }
        return columns;
    }

    /** Reads one entry, with the defaults of its component. */
    public static TextColumn of(Settings component, Settings entry) {
        return of(component, entry, 0);
    }

    private static TextColumn of(Settings component, Settings entry, int depth) {
        if (depth > MAX_DEPTH) {
            throw entry.invalid(ColumnTypes.TYPE, "types may be nested " + MAX_DEPTH + " deep at most; use json here");
        }
        List<TextColumn> children = ColumnTypes.children(entry).stream()
                .map(child -> of(component, child.check(List.of(KEYS)), depth + 1))
                .toList();
        Field typed = ColumnTypes.field(
                entry.get(NAME), entry, children.stream().map(TextColumn::field).toList());
        TimeOptions given = TimeOptions.of(component, entry, TimeOptions.DEFAULT_FORMAT);
        TimeFormat format =
                entry.find(TimeOptions.FORMAT).orElseGet(() -> defaultFormat(typed, component, given.format()));
        Field field = new Field(
                typed.name(),
                typed.type(),
                entry.find(TimeOptions.FORMAT).map(TimeFormat::toString),
                typed.logicalType());
        return new TextColumn(field, new TimeOptions(format, given.zone(), given.date()), Optional.empty(), children);
    }

    private static TimeFormat defaultFormat(Field field, Settings component, TimeFormat ofTimestamps) {
        if (field.logicalType() instanceof LogicalType.LocalTimestamp && !component.isSet(TimeOptions.DEFAULT_FORMAT)) {
            return TimeFormat.of("%Y-%m-%d %H:%M:%S.%N");
        }
        return field.logicalType() instanceof LogicalType.Date ? IsoText.format(field) : ofTimestamps;
    }

    private TextColumn withSeparators(Settings entry, boolean areAllowed) {
        return areAllowed ? new TextColumn(field, times, Separators.of(entry), children) : this;
    }

    public static Schema schema(List<TextColumn> columns) {
        return new Schema(columns.stream().map(TextColumn::field).toList());
    }

    /** Creates a parser for each column. The parsers must be used by one thread only. */
    public static CellParser[] parsers(List<TextColumn> columns) {
        CellParser[] parsers = new CellParser[columns.size()];
        Arrays.setAll(parsers, column -> new CellParser(columns.get(column)));
        return parsers;
    }
}
