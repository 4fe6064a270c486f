package dev.millrace.records.typed;

import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Origin;
import dev.millrace.records.text.CellParser;
import dev.millrace.records.text.IsoText;
import dev.millrace.records.text.TextColumn;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Objects;

/**
 * Converts the cells of a column as a file has it to those of the column that was asked for. A value of another type is
 * converted through its text, so nothing is rounded.
 */
public record ColumnConversion(Field from, TextColumn to) {
    /**
     * Converts the first rows of some cells.
     *
     * @throws BadDataException with the row and the column, if a value does not fit
     */
    public Cells apply(Cells cells, int rows, Origin origin) throws BadDataException {
        if (keepsCells()) {
            return cells;
        }
        CellParser parser = new CellParser(to);
        Cells converted = new Cells(to.field().type(), rows);
        Bytes text = new Bytes(0);
        for (int row = 0; row < rows; row++) {
            try {
                if (cells.isNull(row)) {
                    continue;
                }
                if (from.type() == ColumnType.TIMESTAMP && converted.type() == ColumnType.TIMESTAMP) {
                    parser.setTime(seconds(cells.getLong(row)), cells.nanos(row), converted, row);
                } else {
                    text.truncate(0);
                    IsoText.print(from, cells, row, text);
                    parser.parse(text.data(), 0, text.size(), converted, row);
                }
            } catch (BadValue e) {
                throw failure(origin, row, e);
            }
        }
        return converted;
    }

    /** Returns the error for a value of this column. */
    public BadDataException failure(Origin origin, int row, BadValue why) {
        return new BadDataException(origin.name() + ", row " + origin.line(row) + ": "
                + why.in(to.field()).getMessage());
    }

    private boolean keepsCells() {
        LogicalType wanted = to.field().logicalType();
        return from.type() == to.field().type()
                && (Objects.equals(from.logicalType(), wanted)
                        || (wanted == null && !(from.logicalType() instanceof LogicalType.Zoneless)));
    }

    /** The column's zone places a value that has none, and shows an instant to a column that has none. */
    private long seconds(long stored) {
        ZoneId zone = to.times().zone();
        if (!(to.field().logicalType() instanceof LogicalType.Zoneless)) {
            return from.secondsIn(zone, stored);
        }
        return from.logicalType() instanceof LogicalType.Zoneless
                ? stored
                : stored
                        + zone.getRules()
                                .getOffset(Instant.ofEpochSecond(stored))
                                .getTotalSeconds();
    }
}
