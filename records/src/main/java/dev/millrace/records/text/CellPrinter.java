package dev.millrace.records.text;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Schema;
import dev.millrace.records.time.TimeOptions;
import dev.millrace.records.time.TimePrinter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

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
            TimeOptions times = TimeOptions.of(formatter, column, TimeOptions.DEFAULT_OUTPUT_FORMAT);
            printers.add(new CellPrinter(field, times.printer()));
        }
        return printers;
    }

    /** Writes a double as Java does, or with the scale of its source if the column is a decimal. */
    public static void printDouble(Field field, double value, Bytes out) {
        if (field.logicalType() instanceof LogicalType.Decimal decimal) {
            out.write(decimal.text(value));
        } else {
            Numbers.writeDouble(value, out);
        }
    }

    private long seconds(long stored) {
        if (!(field.logicalType() instanceof LogicalType.Date date)) {
            return stored;
        }
        long start = date.startIn(times.zone(), stored);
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
        switch (cells.type()) {
            case BOOLEAN -> out.write(cells.getBoolean(row) ? TRUE : FALSE);
            case LONG -> Numbers.writeLong(cells.getLong(row), out);
            case DOUBLE -> printDouble(field, cells.getDouble(row), out);
            case TIMESTAMP -> times.print(seconds(cells.getLong(row)), cells.nanos(row), out);
            case STRING, JSON -> out.write(cells.data(), cells.start(row), cells.length(row));
        }
    }
}
