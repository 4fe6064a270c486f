package dev.millrace.databases;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.records.text.ColumnTypes;
import dev.millrace.records.text.Decimals;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Binds each value in the form that the driver reports for its column. */
record StandardBinder(List<TargetColumn> columns, List<SqlType> types) implements Parameters.CellBinder {
    static StandardBinder of(RowWriter.Destination into) throws SQLException {
        Session session = into.session();
        try (Statement statement = session.connection().createStatement();
                ResultSet none = statement.executeQuery(
                        "SELECT " + into.columnList() + " FROM " + session.table(into.name()) + " WHERE 1 = 0")) {
            return new StandardBinder(into.columns(), SqlType.allOf(none.getMetaData()));
        }
    }

    @Override
    public void bind(PreparedStatement insert, int index, Cells cells, int row) throws SQLException {
        TargetColumn column = columns.get(index);
        SqlType type = types.get(index);

        if (cells.isNull(row)) {
            insert.setNull(index + 1, type.code().getVendorTypeNumber());
            return;
        }
        Object value = switch (type.code()) {
            case CHAR, VARCHAR, LONGVARCHAR, CLOB, NCHAR, NVARCHAR, LONGNVARCHAR, NCLOB -> column.text(cells, row);
            case TINYINT, SMALLINT, INTEGER, BIGINT -> whole(column, cells, row);
            case DECIMAL, NUMERIC -> number(column, cells, row);
            case BINARY, VARBINARY, LONGVARBINARY, BLOB -> Parameters.bytesOrText(column.text(cells, row));
            default -> cells.type() == ColumnType.TIMESTAMP ? time(column, type, cells, row) : cells.get(row);
        };
        if (value instanceof String text && column.kind() != TargetColumn.Kind.TEXT) {
            convert(insert, index + 1, text, type);
        } else {
            insert.setObject(index + 1, value);
        }
    }

    /** Has the driver convert a text to the column's type. */
    private static void convert(PreparedStatement insert, int parameter, String text, SqlType type) {
        try {
            insert.setObject(parameter, text, type.code().getVendorTypeNumber());
        } catch (SQLException | IllegalArgumentException e) {
            throw BadValue.of(text, "is not a " + type.name());
        }
    }

    /** A database would round a fraction without a word. */
    private static Object whole(TargetColumn column, Cells cells, int row) {
        if (cells.type() == ColumnType.LONG) {
            return cells.getLong(row);
        }
        BigDecimal number = number(column, cells, row);
        if (number.stripTrailingZeros().scale() > 0) {
            throw BadValue.of(number, "does not fit the column " + column.name());
        }
        return number;
    }

    /** A boolean is 0 or 1, and a time is its epoch second. */
    private static BigDecimal number(TargetColumn column, Cells cells, int row) {
        return switch (cells.type()) {
            case BOOLEAN, LONG -> BigDecimal.valueOf(cells.getLong(row));
            case TIMESTAMP -> BigDecimal.valueOf(column.instant(cells, row).getEpochSecond());
            case DOUBLE, STRING, JSON -> Decimals.number(column.text(cells, row).strip());
        };
    }

    /** Digits beyond the microsecond are cut unless the column keeps them, since rounding could change the day. */
    private static Object time(TargetColumn column, SqlType type, Cells cells, int row) {
        Instant exact = column.instant(cells, row);
        Instant time = type.scale() > ColumnTypes.MICROSECONDS ? exact : exact.truncatedTo(ChronoUnit.MICROS);
        ZonedDateTime zoned = time.atZone(column.times().zone());
        if (column.kind() == TargetColumn.Kind.INSTANT) {
            return zoned.toOffsetDateTime();
        }
        return switch (type.code()) {
            case DATE -> zoned.toLocalDate();
            case TIME -> zoned.toLocalTime();
            case TIMESTAMP -> zoned.toLocalDateTime();
            default -> zoned.toOffsetDateTime();
        };
    }
}
