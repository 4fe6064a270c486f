package dev.millrace.records.xlsx;

import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Origin;
import dev.millrace.api.page.Page;
import dev.millrace.records.json.Json;
import dev.millrace.records.text.CellParser;
import dev.millrace.records.text.TextColumn;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Some rows of a sheet, on their way into a page. The range of a row in this origin starts at its index.
 *
 * @param positions the sheet's column for each of the columns
 */
record SheetPage(String name, List<SheetRow> rows, List<Integer> positions, List<TextColumn> columns, Settings options)
        implements Origin {
    /** The digits that a spreadsheet shows. Those beyond them in a formula's result are noise. */
    private static final MathContext SHOWN_DIGITS = new MathContext(LogicalType.Decimal.DOUBLE_DIGITS);

    @Override
    public long line(int from) {
        return rows.get(from).number();
    }

    @Override
    public byte[] text(int from, int to) {
        return Bytes.utf8(Json.text(rows.get(from).texts()));
    }

    Page convert() {
        Page page = new Page(TextColumn.schema(columns), rows.size(), this);
        Converter converter = new Converter();
        for (int i = 0; i < rows.size(); i++) {
            try {
                converter.fill(rows.get(i), page);
                page.endRow(i, i);
            } catch (BadValue e) {
                page.reject(i, i, e, !options.get(Parser.STOP_ON_INVALID));
            }
        }
        return page;
    }

    private final class Converter {
        private final CellParser[] ofTexts = TextColumn.parsers(columns);
        private final CellParser[] ofValues =
                TextColumn.parsers(columns.stream().map(Converter::forValues).toList());
        private final Set<Integer> used = Set.copyOf(positions);
        private final String nullText = options.find(XlsxParser.NULL_STRING).orElse("");
        private final boolean errorsAsNull = options.get(XlsxParser.ERRORS_AS_NULL);
        private final boolean allowsExtra = options.get(XlsxParser.EXTRA_COLUMNS);

        /** A stored number has no separators and a stored time of day no format, whatever the column's texts have. */
        private static TextColumn forValues(TextColumn column) {
            return column.field().logicalType() instanceof LogicalType.Time time
                    ? new TextColumn(new Field(column.field().name(), time), column.times())
                    : new TextColumn(column.field(), column.times(), Optional.empty(), column.children());
        }

        void fill(SheetRow source, Page page) {
            source.cells().forEach((position, cell) -> {
                if (!allowsExtra && !used.contains(position) && !cell.text().isBlank()) {
                    throw new BadValue("cell " + source.address(position)
                            + " is in none of the columns; list its column, or set " + XlsxParser.EXTRA_COLUMNS.key());
                }
            });
            int row = page.beginRow();
            for (int column = 0; column < columns.size(); column++) {
                SheetCell cell = source.cells().get(positions.get(column));
                try {
                    if (cell != null) {
                        set(column, cell, page.column(column), row);
                    }
                } catch (BadValue e) {
                    throw e.in(columns.get(column).field());
                }
            }
        }

        private void set(int column, SheetCell cell, Cells cells, int row) {
            switch (cell.kind()) {
                case TEXT -> {
                    if (!cell.text().equals(nullText)) {
                        ofTexts[column].parse(cell.text(), cells, row);
                    }
                }
                case ERROR -> {
                    if (!errorsAsNull && !cell.text().equals(nullText)) {
                        throw new BadValue(
                                "the cell holds " + cell.text() + ", which " + XlsxParser.ERRORS_AS_NULL.key()
                                        + ": true would read as null",
                                "the cell holds an error");
                    }
                }
                case UNCALCULATED ->
                    throw new BadValue(
                            "the result of the cell's formula is not stored; open the file in a spreadsheet program and save it");
                case NUMBER -> setNumber(column, cell.text(), cells, row);
                case BOOLEAN, TIME, DATE, DATE_TIME -> setValue(column, cell, cells, row);
            }
        }

        private void setNumber(int column, String number, Cells cells, int row) {
            Field field = columns.get(column).field();
            if (cells.type() == ColumnType.TIMESTAMP && field.format().isEmpty()) {
                throw BadValue.of(number, "is a number; if it is a date, give the cell a date format");
            }
            try {
                ofValues[column].parse(number, cells, row);
            } catch (BadValue e) {
                if (!(field.logicalType() instanceof LogicalType.Decimal) || !number.contains(".")) {
                    throw e;
                }
                ofValues[column].parse(
                        new BigDecimal(number)
                                .round(SHOWN_DIGITS)
                                .stripTrailingZeros()
                                .toPlainString(),
                        cells,
                        row);
            }
        }

        private void setValue(int column, SheetCell cell, Cells cells, int row) {
            LocalDateTime time = cell.time();
            if (time == null || cells.type() != ColumnType.TIMESTAMP) {
                ofValues[column].parse(cell.text(), cells, row);
                return;
            }
            TextColumn wanted = columns.get(column);
            ZoneId zone = wanted.field().logicalType() instanceof LogicalType.Zoneless
                    ? ZoneOffset.UTC
                    : wanted.times().zone();
            Instant instant = time.atZone(zone).toInstant();
            ofValues[column].setTime(instant.getEpochSecond(), instant.getNano(), cells, row);
        }
    }
}
