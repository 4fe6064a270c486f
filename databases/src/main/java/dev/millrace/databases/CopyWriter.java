package dev.millrace.databases;

import dev.millrace.records.Bytes;
import dev.millrace.records.Cells;
import dev.millrace.records.ColumnType;
import dev.millrace.records.Page;
import dev.millrace.records.PageWriter;
import dev.millrace.records.text.CellPrinter;
import dev.millrace.records.time.TimeFormat;
import dev.millrace.records.time.TimePrinter;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.List;
import org.postgresql.copy.CopyIn;

/** Sends pages in the text format of PostgreSQL's COPY. */
final class CopyWriter implements PageWriter {
    private static final TimeFormat WITH_OFFSET = TimeFormat.of("%F %T.%6N%:z");
    private static final TimeFormat SECONDS = TimeFormat.of("%s");
    private static final byte[] NULL = {'\\', 'N'};
    private static final String SPECIAL = "\\\t\n\r";

    private final CopyIn copy;
    private final TargetColumn.Kind[] kinds;
    private final CellPrinter[] printers;

    CopyWriter(CopyIn copy, List<TargetColumn> columns) {
        this.copy = copy;
        kinds = columns.stream().map(TargetColumn::kind).toArray(TargetColumn.Kind[]::new);
        // A column without a zone drops the offset, which leaves the local time.
        printers = columns.stream()
                .map(column -> switch (column.kind()) {
                    case TEXT -> column.times();
                    case WHOLE -> new TimePrinter(SECONDS, ZoneOffset.UTC);
                    default -> new TimePrinter(WITH_OFFSET, column.times().zone());
                })
                .map(CellPrinter::new)
                .toArray(CellPrinter[]::new);
    }

    @Override
    public Step encode(Page page) {
        Bytes out = new Bytes((int) page.weight() * 3 / 2);
        for (int row = 0; row < page.size(); row++) {
            for (int i = 0; i < kinds.length; i++) {
                write(i, page.column(i), row, out);
                out.write(i + 1 < kinds.length ? '\t' : '\n');
            }
        }
        return () -> Session.attempt(() -> {
            copy.writeToCopy(out.data(), 0, out.size());
            return true;
        });
    }

    private void write(int column, Cells cells, int row, Bytes out) {
        ColumnType type = cells.type();
        if (cells.isNull(row)) {
            out.write(NULL);
        } else if (type == ColumnType.BOOLEAN && kinds[column] != TargetColumn.Kind.TEXT) {
            out.write(cells.getBoolean(row) ? '1' : '0');
        } else if (type == ColumnType.DOUBLE
                && kinds[column] == TargetColumn.Kind.WHOLE
                && cells.getDouble(row) % 1 == 0) {
            out.write(new BigDecimal(cells.getDouble(row)).toPlainString());
        } else {
            int start = out.size();
            printers[column].print(cells, row, out);
            if (type.isText() || kinds[column] == TargetColumn.Kind.TEXT) {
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
            int special = SPECIAL.indexOf(data[at]);
            if (special >= 0) {
                out.write('\\');
            }
            out.write(special >= 0 ? "\\tnr".charAt(special) : data[at]);
        }
        out.remove(first, end);
    }

    @Override
    public void finish() throws IOException {
        Session.attempt(copy::endCopy);
    }
}
