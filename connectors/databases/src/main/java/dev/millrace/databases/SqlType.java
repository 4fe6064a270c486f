package dev.millrace.databases;

import java.sql.JDBCType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The type of a column of a query's result.
 *
 * @param name the database's name for it, in lower case
 */
record SqlType(JDBCType code, String name, int precision, int scale, boolean isNullable) {
    /** Takes the types as a driver describes them. A code of the driver's own becomes {@code OTHER}. */
    static List<SqlType> allOf(ResultSetMetaData columns) throws SQLException {
        List<SqlType> types = new ArrayList<>();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            int number = columns.getColumnType(i);
            types.add(new SqlType(
                    Stream.of(JDBCType.values())
                            .filter(code -> code.getVendorTypeNumber() == number)
                            .findFirst()
                            .orElse(JDBCType.OTHER),
                    columns.getColumnTypeName(i).toLowerCase(Locale.ROOT),
                    columns.getPrecision(i),
                    columns.getScale(i),
                    columns.isNullable(i) != ResultSetMetaData.columnNoNulls));
        }
        return types;
    }

    SqlType as(JDBCType newCode, String newName) {
        return new SqlType(newCode, newName, precision, scale, isNullable);
    }
}
