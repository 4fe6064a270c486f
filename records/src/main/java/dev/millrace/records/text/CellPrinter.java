package dev.millrace.records.text;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Schema;
import dev.millrace.records.time.TimeFormat;
import dev.millrace.records.time.TimeOptions;
import dev.millrace.records.time.TimePrinter;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes the values of one column as plain text. Immutable. */
public record CellPrinter(Field field, TimePrinter times) {
    public static final Setting<String> COLUMN_OPTIONS =
            Setting.mapping("column_options", "The `format` and `timezone` of single columns, by name.");

    private static final byte[] TRUE = "true".getBytes(US_ASCII);
    private static final byte[] FALSE = "false".getBytes(US_ASCII);

    /** Creates a printer for each column, from the time options of a formatter. */
    public static List<CellPrinter> of(Settings formatter, Schema schema) {
        Map<String, Settings> own = formatter.sections(COLUMN_OPTIONS);
        own.forEach((name, column) -> {
            formatter.validate(COLUMN_OPTIONS, () -> schema.indexOf(name));
            column.check(List.of(TimeOptions.FORMAT, TimeOptions.ZONE));
        });
        Settings none = formatter.section(Setting.text("", ""));
        List<CellPrinter> printers = new ArrayList<>();
        for (Field field : schema.fields()) {
            Settings column = own.getOrDefault(field.name(), none);
            printers.add(new CellPrinter(field, times(formatter, column, field)));
        }
        return printers;
    }

    /** Returns the times of a column that has no zone, and that Embulk does not know as a timestamp. */
    public static Optional<TimePrinter> zonelessTimes(Field field) {
        if (!(field.logicalType() instanceof LogicalType.Zoneless zoneless) || zoneless.placedIn() != null) {
            return Optional.empty();
        }
        String format = zoneless instanceof LogicalType.Date
                ? "%Y-%m-%d"
                : "%Y-%m-%d %H:%M:%S." + (hasNanos(field) ? "%9N" : "%6N");
        return Optional.of(new TimePrinter(TimeFormat.of(format), ZoneOffset.UTC));
    }

    private static boolean hasNanos(Field field) {
        return ColumnTypes.timePrecision(field) > ColumnTypes.MICROSECONDS;
    }

    /** A column's own format wins. The formatter's format does not apply to a date, and its default cuts no digits. */
    private static TimePrinter times(Settings formatter, Settings column, Field field) {
        TimeOptions given = TimeOptions.of(formatter, column, TimeOptions.DEFAULT_OUTPUT_FORMAT);
        Optional<TimePrinter> zoneless = zonelessTimes(field);
        boolean isChosen = column.isSet(TimeOptions.FORMAT)
                || (formatter.isSet(TimeOptions.DEFAULT_OUTPUT_FORMAT)
                        && !(zoneless.isPresent() && field.logicalType() instanceof LogicalType.Date));
        if (isChosen) {
            return zoneless.isPresent() && !given.format().toString().matches(".*%:*[zZsQ].*")
                    ? new TimePrinter(given.format(), ZoneOffset.UTC)
                    : given.printer();
        }
        return zoneless.orElseGet(() -> hasNanos(field)
                ? new TimePrinter(TimeFormat.of(TimePrinter.DEFAULT_FORMAT.replace("%6N", "%9N")), given.zone())
                : given.printer());
    }

    private long seconds(long stored) {
        long start = field.secondsIn(times.zone(), stored);
        if (!(field.logicalType() instanceof LogicalType.Date)) {
            return start;
        }
        // A historical offset can have seconds. Printing drops them, which would move midnight to the day before.
        return start + times.droppedSeconds(start);
    }

    /** The text of a cell that is not null. */
    public String text(Cells cells, int row) {
        Bytes out = new Bytes(0);
        print(cells, row, out);
        return out.toString();
    }

    /** Writes a cell that is not null. */
    public void print(Cells cells, int row, Bytes out) {
        if (cells.type() == ColumnType.TIMESTAMP) {
            times.print(seconds(cells.getLong(row)), cells.nanos(row), out);
        } else {
            printUnlessTime(field, cells, row, out);
        }
    }

    /** Writes a cell that is neither null nor a timestamp. A double is written as Java does, unless it is a decimal. */
    static void printUnlessTime(Field field, Cells cells, int row, Bytes out) {
        ColumnType type = cells.type();
        if (type.isText()) {
            out.write(cells.data(), cells.start(row), cells.length(row));
        } else if (type == ColumnType.LONG) {
            Numbers.writeLong(cells.getLong(row), out);
        } else if (type == ColumnType.BOOLEAN) {
            out.write(cells.getBoolean(row) ? TRUE : FALSE);
        } else if (field.logicalType() instanceof LogicalType.Decimal decimal) {
            Decimals.print(decimal, cells.getDouble(row), out);
        } else {
            Numbers.writeDouble(cells.getDouble(row), out);
        }
    }
}
