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
        CellConverter converter = converter();
        Cells converted = new Cells(to.field().type(), rows);
        for (int row = 0; row < rows; row++) {
            try {
                converter.convert(cells, row, converted, row);
            } catch (BadValue e) {
                throw failure(origin, row, e);
            }
        }
        return converted;
    }

    /** Converts one cell, and throws {@link BadValue} if it does not fit. It leaves the target as it is for a null. */
    public interface CellConverter {
        void convert(Cells cells, int row, Cells target, int targetRow);
    }

    /** Returns a converter for one thread. */
    public CellConverter converter() {
        CellParser parser = new CellParser(to);
        Bytes text = new Bytes(0);
        return (cells, row, target, targetRow) -> {
            if (cells.isNull(row)) {
                return;
            }
            if (from.type() == ColumnType.TIMESTAMP && target.type() == ColumnType.TIMESTAMP) {
                parser.setTime(seconds(cells.getLong(row)), cells.nanos(row), target, targetRow);
            } else {
                text.truncate(0);
                IsoText.print(from, cells, row, text);
                parser.parse(text.data(), 0, text.size(), target, targetRow);
            }
        };
    }

    /** Returns the error for a value of this column. */
    public BadDataException failure(Origin origin, int row, BadValue why) {
        return BadDataException.at(origin.name() + ", row " + origin.line(row), why.in(to.field()));
    }

    /** Whether the cells need no conversion. */
    public boolean keepsCells() {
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
