package dev.millrace.records.typed;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.Spelling;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.PageFiller;
import dev.millrace.api.page.Schema;
import dev.millrace.records.json.Json;
import dev.millrace.records.text.CellParser;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.text.Utf8;
import dev.millrace.records.time.TimeOptions;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Fills pages with the values of a Parquet or Avro file. A value is a boolean, a long, a double, a string, bytes, a decimal, an
 * instant, a local date or time, or a map or list of those.
 */
final class TypedValues {
    static final Setting<String> COLUMNS = Setting.list(
                    "columns", "As for csv, found in the file by name. `millrace guess` lists them.")
            .required();
    static final List<Setting<?>> SETTINGS = List.of(COLUMNS, TimeOptions.DEFAULT_ZONE, TimeOptions.DEFAULT_FORMAT);

    private final List<TextColumn> columns;
    private final CellParser[] parsers;
    private final PageFiller filler;

    TypedValues(List<TextColumn> columns, String file, List<String> present, PageConsumer consumer) throws IOException {
        this.columns = columns;
        for (TextColumn column : columns) {
            String name = column.field().name();
            if (!present.contains(name)) {
                throw new BadDataException(file + " has no column named " + name + Spelling.hint(name, present));
            }
        }
        parsers = TextColumn.parsers(columns);
        filler = new PageFiller(TextColumn.schema(columns), file, consumer);
    }

    /** Adds a row from the value of each column. */
    void add(IntFunction<@Nullable Object> values) throws IOException {
        filler.add((column, cells, row) -> {
            Object value = values.apply(column);
            if (value != null) {
                set(column, value, cells, row);
            }
        });
    }

    void flush() throws IOException {
        filler.flush();
    }

    /** A value whose type differs from its column's is converted through its text, so that nothing is rounded. */
    private void set(int column, Object given, Cells cells, int row) {
        TimeOptions times = columns.get(column).times();
        Object value = cells.type() == ColumnType.TIMESTAMP ? inZone(given, times.zone()) : given;
        boolean fits = switch (cells.type()) {
            case BOOLEAN -> value instanceof Boolean;
            case LONG -> value instanceof Long;
            case DOUBLE -> value instanceof Double;
            case TIMESTAMP -> value instanceof Instant;
            case STRING, JSON -> false;
        };
        if (fits) {
            cells.set(row, value);
        } else if (value instanceof Map<?, ?> || value instanceof List<?>) {
            parsers[column].parse(Json.text(value), cells, row);
        } else {
            parsers[column].parse(
                    value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString(), cells, row);
        }
    }

    private static Object inZone(Object value, ZoneId zone) {
        if (value instanceof LocalDate day) {
            return day.atStartOfDay(zone).toInstant();
        }
        return value instanceof LocalDateTime time ? time.atZone(zone).toInstant() : value;
    }

    /** Reads bytes as UTF-8, because older writers store strings without marking them as such. */
    static String text(byte[] bytes) {
        if (!Utf8.isValid(bytes, 0, bytes.length)) {
            throw new BadValue("these bytes are not UTF-8 text, and there is no binary type; leave the column out");
        }
        return new String(bytes, UTF_8);
    }

    /** Returns the double that has a float's decimal digits: 0.1, and not 0.10000000149. */
    static double widen(float value) {
        return Double.parseDouble(Float.toString(value));
    }

    static LocalDateTime local(Instant time) {
        return LocalDateTime.ofInstant(time, ZoneOffset.UTC);
    }

    /** Refuses names that differ only in case, because most query engines ignore it. */
    static void requireDistinctNames(Settings formatter, Schema schema) {
        Set<String> seen = new HashSet<>();
        for (String name : schema.names()) {
            if (!seen.add(name.toLowerCase(Locale.ROOT))) {
                throw formatter.invalid(
                        Settings.TYPE, "two columns are named " + name + "; put a rename filter before it");
            }
        }
    }
}
