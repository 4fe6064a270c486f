package dev.millrace.databases;

import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Page;
import dev.millrace.records.text.CellPrinter;
import dev.millrace.records.time.TimePrinter;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;

/**
 * A column of the table that a load writes.
 *
 * @param field the column of the rows that fills it
 * @param definition the type that it has, or that the load makes it with
 * @param times the zone of a local time, and the format of a time in a text column
 */
record TargetColumn(String name, Field field, String definition, Kind kind, TimePrinter times) {
    /** The SQL type of a column that a load makes. */
    static String definition(Dialect dialect, Field field, boolean isKey) {
        LogicalType logical = field.logicalType();
        Optional<String> exact = logical instanceof LogicalType.Decimal decimal
                ? dialect.decimalType(decimal)
                : logical == null ? Optional.empty() : dialect.exactType(field, isKey);
        return exact.orElseGet(() -> dialect.typeOf(field.type(), isKey));
    }

    /** The instant to store for a timestamp cell. A date is the start of its day in this column's zone. */
    Instant instant(Cells cells, int row) {
        return Instant.ofEpochSecond(field.secondsIn(times.zone(), cells.getLong(row)), cells.nanos(row));
    }

    /** The text of a cell that is not null, for a text column. */
    String text(Cells cells, int row) {
        return new CellPrinter(field, times).text(cells, row);
    }

    /** The failure for a value that this column cannot take. It names the row's source and line. */
    BadDataException refuse(Page page, int row, BadValue why) {
        page.reject(row, why.in(field), false);
        return new BadDataException(
                page.rejected().remove(page.rejected().size() - 1).toString());
    }

    /** What the server stores, as far as that changes how a value is sent. */
    enum Kind {
        TEXT,
        WHOLE,
        DATE,
        LOCAL_TIME,
        INSTANT,
        BINARY,
        BITS,
        ARRAY,
        OTHER;

        boolean isTime() {
            return this == DATE || this == LOCAL_TIME || this == INSTANT;
        }

        static Kind of(Dialect dialect, String typeName) {
            if (typeName.startsWith("_") || typeName.endsWith("[]")) {
                return ARRAY;
            }
            String type = typeName.toLowerCase(Locale.ROOT)
                    .replaceFirst("^(time|timestamp) *(\\(\\d\\))? +with time zone", "$1tz")
                    .replaceFirst("[ (].*", "");
            if (dialect.isInstant(type)) {
                return INSTANT;
            }
            if (type.matches("timestamp|(small)?datetime2?|time")) {
                return LOCAL_TIME;
            }
            if (type.matches("(tiny|small|medium|big)?(int(eger|\\d)?|serial)")) {
                return WHOLE;
            }
            if (type.equals("bit")) {
                return BITS;
            }
            if (type.matches("(var)?binary|.*blob")) {
                return BINARY;
            }
            return type.equals("date") ? DATE : type.matches(".*(char(acter|2)?|text|clob)") ? TEXT : OTHER;
        }
    }
}
