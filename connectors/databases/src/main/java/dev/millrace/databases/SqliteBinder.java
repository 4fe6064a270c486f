package dev.millrace.databases;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.LogicalType;
import dev.millrace.databases.SqliteTypes.Affinity;
import dev.millrace.records.text.Numbers;
import java.math.BigInteger;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;

/** Binds values for SQLite, and refuses those that it would change without a word. */
final class SqliteBinder implements Parameters.CellBinder {
    /** The texts that a column of numbers converts. */
    private static final Pattern NUMBER = Pattern.compile("\\s*[-+]?(\\d++\\.?\\d*+|\\.\\d++)([eE][-+]?\\d++)?\\s*");

    private final List<TargetColumn> columns;
    private final List<Affinity> affinities;
    private final SqliteTimes times;

    SqliteBinder(List<TargetColumn> columns, SqliteTimes times) {
        this.columns = columns;
        this.times = times;
        affinities = columns.stream()
                .map(column -> Affinity.of(Staging.bareType(column.definition())))
                .toList();
    }

    @Override
    public void bind(PreparedStatement insert, int index, Cells cells, int row) throws SQLException {
        insert.setObject(
                index + 1, cells.isNull(row) ? null : convert(columns.get(index), affinities.get(index), cells, row));
    }

    private Object convert(TargetColumn column, Affinity affinity, Cells cells, int row) {
        if (affinity == Affinity.TEXT) {
            return column.text(cells, row);
        }
        return switch (cells.type()) {
            case BOOLEAN, LONG -> {
                if (affinity == Affinity.REAL) {
                    requireAllDigits(Long.toString(cells.getLong(row)), affinity);
                }
                yield cells.getLong(row);
            }
            case DOUBLE -> {
                if (Double.isNaN(cells.getDouble(row))) {
                    throw new BadValue("SQLite would store NaN as null");
                }
                yield cells.getDouble(row);
            }
            case TIMESTAMP ->
                affinity == Affinity.INTEGER && times.unit().isEmpty()
                        ? column.instant(cells, row).getEpochSecond()
                        : times.write(
                                column.instant(cells, row),
                                column.times().zone(),
                                column.kind() == TargetColumn.Kind.DATE);
            case STRING, JSON -> text(column, affinity, column.text(cells, row));
        };
    }

    private static Object text(TargetColumn column, Affinity affinity, String text) {
        if (column.kind() == TargetColumn.Kind.BINARY || column.field().logicalType() instanceof LogicalType.Binary) {
            return Parameters.bytesOrText(text);
        }
        if (affinity != Affinity.BLOB && NUMBER.matcher(text).matches()) {
            requireAllDigits(text.strip(), affinity);
        }
        return text;
    }

    private static void requireAllDigits(String number, Affinity affinity) {
        boolean isLong = affinity != Affinity.REAL
                && number.matches("[-+]?\\d{1,19}")
                && new BigInteger(number).bitLength() < Long.SIZE;
        if (!isLong && !Numbers.fitsDouble(number)) {
            throw BadValue.of(
                    number, "has more digits than SQLite keeps in a column of this type; make the column TEXT");
        }
    }
}
