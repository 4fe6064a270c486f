package dev.millrace.records.text;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.millrace.api.config.Setting;
import dev.millrace.records.Bytes;
import dev.millrace.records.Cells;
import dev.millrace.records.Schema;
import dev.millrace.records.config.Options;
import dev.millrace.records.time.TimeOptions;
import dev.millrace.records.time.TimePrinter;
import java.util.List;
import java.util.Map;

/** Writes the values of one column as plain text. Immutable. */
public record CellPrinter(TimePrinter times) {
    public static final Setting<String> COLUMN_OPTIONS =
            Options.mapping("column_options", "The `format` and `timezone` of single columns, by name.");

    private static final byte[] TRUE = "true".getBytes(US_ASCII);
    private static final byte[] FALSE = "false".getBytes(US_ASCII);

    /** One for each column, from a formatter's time options. */
    public static List<CellPrinter> of(Options formatter, Schema schema) {
        Map<String, Options> own = formatter.sections(COLUMN_OPTIONS);
        own.forEach((name, column) -> {
            formatter.blame(COLUMN_OPTIONS, () -> schema.indexOf(name));
            column.check(List.of(TimeOptions.FORMAT, TimeOptions.ZONE));
        });
        return schema.names().stream()
                .map(name -> new CellPrinter(TimeOptions.of(
                                formatter,
                                own.getOrDefault(name, formatter.section(Setting.text("", ""))),
                                TimeOptions.DEFAULT_OUTPUT_FORMAT)
                        .printer()))
                .toList();
    }

    /** Writes a cell that is not null. */
    public void print(Cells cells, int row, Bytes out) {
        switch (cells.type()) {
            case BOOLEAN -> out.write(cells.getBoolean(row) ? TRUE : FALSE);
            case LONG -> Numbers.writeLong(cells.getLong(row), out);
            case DOUBLE -> Numbers.writeDouble(cells.getDouble(row), out);
            case TIMESTAMP -> times.print(cells.getLong(row), cells.nanos(row), out);
            case STRING, JSON -> out.write(cells.data(), cells.start(row), cells.length(row));
        }
    }
}
