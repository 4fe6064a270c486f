package dev.millrace.databases;

import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Page;
import dev.millrace.records.json.PostgresJson;
import dev.millrace.records.text.CellPrinter;
import dev.millrace.records.time.TimeFormat;
import dev.millrace.records.time.TimePrinter;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;

/** Encodes rows in the text format of PostgreSQL's COPY. Immutable. */
final class CopyEncoder {
    private static final TimeFormat WITH_OFFSET = TimeFormat.of("%F %T.%6N%:z");
    private static final TimeFormat LOCAL = TimeFormat.of("%F %T.%6N");
    private static final TimeFormat SECONDS = TimeFormat.of("%s");

    /** PostgreSQL has no year 0 and no negative years. It names the era instead. */
    private static final DateTimeFormatter WITH_ERA =
            DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSSSSSxxxxx G", Locale.ENGLISH);

    /** From this epoch second on, a time is after the year 0 in every zone. */
    private static final long SAFELY_AD =
            LocalDate.of(1, 1, 2).atStartOfDay(ZoneOffset.UTC).toEpochSecond();

    private static final byte[] NULL = {'\\', 'N'};
    private static final String SPECIAL = "\\\t\n\r";

    private final TargetColumn[] columns;
    private final CellPrinter[] printers;

    CopyEncoder(List<TargetColumn> columns) {
        this.columns = columns.toArray(TargetColumn[]::new);
        printers = columns.stream()
                .map(column -> new CellPrinter(column.field(), timePrinter(column)))
                .toArray(CellPrinter[]::new);
    }

    private static TimePrinter timePrinter(TargetColumn column) {
        TimeFormat format = switch (column.kind()) {
            case TEXT -> column.times().format();
            case WHOLE -> SECONDS;
            case DATE, LOCAL_TIME -> LOCAL;
            default -> WITH_OFFSET;
        };
        return new TimePrinter(format, column.times().zone());
    }

    /**
     * Gives one line for each row.
     *
     * @throws BadDataException with the row and the column, if PostgreSQL cannot store a value
     */
    Bytes encode(Page page) throws BadDataException {
        Bytes out = new Bytes((int) page.weight() * 3 / 2);
        for (int row = 0; row < page.size(); row++) {
            for (int i = 0; i < columns.length; i++) {
                try {
                    write(i, page.column(i), row, out);
                } catch (BadValue e) {
                    throw columns[i].refuse(page, row, e);
                }
                out.write(i + 1 < columns.length ? '\t' : '\n');
            }
        }
        return out;
    }

    private void write(int column, Cells cells, int row, Bytes out) {
        ColumnType type = cells.type();
        TargetColumn.Kind kind = columns[column].kind();
        if (cells.isNull(row)) {
            out.write(NULL);
        } else if (type == ColumnType.JSON && kind == TargetColumn.Kind.ARRAY) {
            int start = out.size();
            PostgresJson.toArray(cells.data(), cells.start(row), cells.start(row) + cells.length(row), out);
            escape(out, start);
        } else if (type == ColumnType.BOOLEAN && kind != TargetColumn.Kind.TEXT) {
            out.write(cells.getBoolean(row) ? '1' : '0');
        } else if (type == ColumnType.DOUBLE && kind == TargetColumn.Kind.WHOLE && cells.getDouble(row) % 1 == 0) {
            out.write(new BigDecimal(cells.getDouble(row)).toPlainString());
        } else if (type == ColumnType.TIMESTAMP && cells.getLong(row) < SAFELY_AD && kind.isTime()) {
            Instant time = columns[column].instant(cells, row);
            out.write(WITH_ERA.format(
                    ZonedDateTime.ofInstant(time, columns[column].times().zone())));
        } else {
            int start = out.size();
            printers[column].print(cells, row, out);
            if (type.isText() || kind == TargetColumn.Kind.TEXT) {
                escape(out, start);
            }
        }
    }

    private static void escape(Bytes out, int start) {
        byte[] data = out.data();
        int end = out.size();
        int first = start;
        while (first < end && data[first] != '\\' && (data[first] < 0 || data[first] > '\r')) {
            first++;
        }
        for (int at = first; at < end; at++) {
            if (data[at] == 0) {
                throw new BadValue("the text holds a NUL character, which PostgreSQL cannot store;"
                        + " remove it at the source or with an eval filter");
            }
            int special = SPECIAL.indexOf(data[at]);
            if (special >= 0) {
                out.write('\\');
            }
            out.write(special >= 0 ? "\\tnr".charAt(special) : data[at]);
        }
        out.remove(first, end);
    }
}
