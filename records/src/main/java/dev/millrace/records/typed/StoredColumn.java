package dev.millrace.records.typed;

import dev.millrace.api.config.Settings;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.records.json.NestedReader;
import dev.millrace.records.text.ColumnTypes;
import dev.millrace.records.text.TextColumn;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column as a Parquet or Avro file is to store it.
 *
 * @param scalar null if the column is a list, a map or a struct
 * @param children the same for the values inside such a column
 */
public record StoredColumn(Field field, @Nullable Scalar scalar, List<StoredColumn> children) {
    /**
     * What a file's format and options decide about times.
     *
     * @param unit of all timestamps, if their own precision is not to decide it
     * @param finestTimeOfDay the finest unit that the format has for a time of day
     */
    public record TimeRules(Optional<TimeUnits> unit, boolean int96, TimeUnits finestTimeOfDay) {}

    /** Decides how to store the columns of a schema, and refuses a {@link #repeatedName}. */
    public static List<StoredColumn> of(Settings formatter, List<Field> fields, TimeRules times) {
        Optional<String> repeated = repeatedName(fields);
        if (repeated.isPresent()) {
            throw formatter.invalid(
                    Settings.TYPE, "two columns are named " + repeated.get() + "; put a rename filter before it");
        }
        return fields.stream().map(field -> of(field, times)).toList();
    }

    public static StoredColumn of(Field field, TimeRules times) {
        return field.logicalType() instanceof LogicalType.Nested nested
                ? new StoredColumn(
                        field,
                        null,
                        nested.children().stream()
                                .map(child -> of(child, times))
                                .toList())
                : new StoredColumn(field, scalar(field, times), List.of());
    }

    /** Finds a name that occurs twice, at any depth. Case does not count, because most query engines ignore it. */
    public static Optional<String> repeatedName(List<Field> fields) {
        Set<String> seen = new HashSet<>();
        return fields.stream()
                .flatMap(field -> !seen.add(field.name().toLowerCase(Locale.ROOT))
                        ? Stream.of(field.name())
                        : field.logicalType() instanceof LogicalType.Nested nested
                                ? repeatedName(nested.children()).stream()
                                : Stream.empty())
                .findFirst();
    }

    private static Scalar scalar(Field field, TimeRules times) {
        LogicalType logical = field.logicalType();
        TimeUnits own = TimeUnits.keeping(ColumnTypes.timePrecision(field));
        if (logical instanceof LogicalType.Time) {
            return new Scalar(Scalar.Kind.TIME, field, Collections.min(List.of(own, times.finestTimeOfDay())));
        }
        if (logical instanceof LogicalType.Decimal decimal
                && decimal.precision() > 0
                && decimal.precision() <= LogicalType.Decimal.MAX_PRECISION) {
            return new Scalar(
                    decimal.precision() <= LogicalType.Decimal.LONG_DIGITS
                            ? Scalar.Kind.DECIMAL
                            : Scalar.Kind.WIDE_DECIMAL,
                    field);
        }
        Scalar.Kind kind = switch (field.type()) {
            case BOOLEAN -> Scalar.Kind.BOOLEAN;
            case LONG -> logical instanceof LogicalType.Int32 ? Scalar.Kind.INT : Scalar.Kind.LONG;
            case DOUBLE -> logical instanceof LogicalType.Float32 ? Scalar.Kind.FLOAT : Scalar.Kind.DOUBLE;
            case STRING -> logical instanceof LogicalType.Binary ? Scalar.Kind.BINARY : Scalar.Kind.STRING;
            case JSON -> Scalar.Kind.JSON;
            case TIMESTAMP ->
                logical instanceof LogicalType.Date
                        ? Scalar.Kind.DATE
                        : times.int96() ? Scalar.Kind.INT96 : Scalar.Kind.TIMESTAMP;
        };
        return new Scalar(kind, field, times.unit().orElse(own));
    }

    /** Creates a reader for the cells of a nested column. */
    public NestedReader reader() {
        return new NestedReader(TextColumn.iso(field));
    }

    /** Returns the child that stores the part with this index in {@link NestedReader#parts}. */
    public StoredColumn child(int part) {
        return children.get(part % children.size());
    }

    /** Rejects the rows of a page that have a value which these columns cannot store. */
    public static void rejectInvalid(List<StoredColumn> columns, Page page) {
        for (int column = 0; column < columns.size(); column++) {
            columns.get(column).rejectInvalid(page.column(column), page);
        }
    }

    private void rejectInvalid(Cells cells, Page page) {
        if (field.logicalType() == null && field.type() != ColumnType.TIMESTAMP) {
            return;
        }
        NestedReader reader = scalar == null ? reader() : null;
        Bytes scratch = new Bytes(0);
        for (int row = 0; row < page.size(); row++) {
            try {
                if (reader != null && !cells.isNull(row)) {
                    check(reader, reader.open(cells, row), scratch);
                } else {
                    check(cells, row, scratch);
                }
            } catch (BadValue e) {
                page.reject(row, e.in(field), false);
            }
        }
    }

    private void check(Cells cells, int row, Bytes scratch) {
        if (scalar == null || cells.isNull(row)) {
            return;
        }
        if (scalar.kind().isBytes()) {
            scratch.truncate(0);
            scalar.toBytes(cells, row, scratch);
        } else {
            scalar.toNumber(cells, row);
        }
    }

    private void check(NestedReader reader, int value, Bytes scratch) {
        if (scalar != null) {
            check(reader.scalar(value), 0, scratch);
        } else if (!reader.isNull(value)) {
            int[] parts = reader.parts(value);
            for (int part = 0; part < parts.length; part++) {
                child(part).check(reader.child(part), parts[part], scratch);
            }
        }
    }

    /** Names the rows of a page that a writer could not encode, and returns a step for it that writes nothing. */
    public static PageWriter.Step refuse(List<StoredColumn> columns, Page page, BadValue why) {
        rejectInvalid(columns, page);
        return () -> {
            throw new BadDataException(page.source() + ": " + why.getMessage());
        };
    }
}
