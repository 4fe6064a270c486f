package dev.millrace.records.text;

import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.json.Json;
import dev.millrace.records.time.TimeFormat;
import java.time.Instant;

/** The text of a value where no config chooses one, as inside a list or a struct. Dates and times follow ISO 8601. */
public final class IsoText {
    private static final TimeFormat DATE = TimeFormat.of("%Y-%m-%d");
    private static final TimeFormat LOCAL = TimeFormat.of("%Y-%m-%dT%H:%M:%S.%N");
    private static final TimeFormat INSTANT = TimeFormat.of("%Y-%m-%dT%H:%M:%S.%N%z");

    private IsoText() {}

    /** Returns the format that reads what {@link #print} writes for a time. */
    static TimeFormat format(Field field) {
        return field.logicalType() instanceof LogicalType.Date
                ? DATE
                : field.logicalType() instanceof LogicalType.Zoneless ? LOCAL : INSTANT;
    }

    /** Returns the text of a cell that is not null. */
    public static String text(Field field, Cells cells, int row) {
        Bytes out = new Bytes(0);
        print(field, cells, row, out);
        return out.toString();
    }

    /** Writes a cell that is not null. */
    public static void print(Field field, Cells cells, int row, Bytes out) {
        if (cells.type() != ColumnType.TIMESTAMP) {
            CellPrinter.printUnlessTime(field, cells, row, out);
        } else if (field.logicalType() instanceof LogicalType.Zoneless zoneless) {
            String local = Instant.ofEpochSecond(zoneless.localSeconds(cells.getLong(row)), cells.nanos(row))
                    .toString();
            out.write(
                    local.substring(0, zoneless instanceof LogicalType.Date ? local.indexOf('T') : local.length() - 1));
        } else {
            out.write(
                    Instant.ofEpochSecond(cells.getLong(row), cells.nanos(row)).toString());
        }
    }

    /** Writes a cell as a JSON value. JSON has no NaN or Infinity, so those become strings. */
    public static void printJson(Field field, Cells cells, int row, Bytes out) {
        if (cells.isNull(row)) {
            out.write("null");
        } else if (isJsonLiteral(field, cells, row)) {
            CellPrinter.printUnlessTime(field, cells, row, out);
        } else {
            printJsonString(field, cells, row, out);
        }
    }

    /** Writes a cell that is not null as a JSON string. */
    public static void printJsonString(Field field, Cells cells, int row, Bytes out) {
        if (cells.type().isText()) {
            Json.writeString(cells.data(), cells.start(row), cells.start(row) + cells.length(row), out);
        } else {
            out.write('"');
            print(field, cells, row, out);
            out.write('"');
        }
    }

    private static boolean isJsonLiteral(Field field, Cells cells, int row) {
        return switch (cells.type()) {
            case BOOLEAN, LONG, JSON -> true;
            case DOUBLE -> Double.isFinite(cells.getDouble(row));
            case TIMESTAMP -> false;
            case STRING ->
                field.logicalType() instanceof LogicalType.Decimal
                        && cells.length(row) > 0
                        && Character.isDigit(cells.data()[cells.start(row) + cells.length(row) - 1]);
        };
    }
}
