package dev.millrace.databases;

import java.sql.JDBCType;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the types to load SQLite's columns as. A declared type is any text, and an expression has none. */
final class SqliteTypes {
    /** The values of this many rows decide the type of a column that declares none. */
    private static final int SAMPLE_ROWS = 1000;

    /** How SQLite converts the values that go into a column. */
    enum Affinity {
        INTEGER,
        TEXT,
        BLOB,
        REAL,
        NUMERIC;

        /** Applies SQLite's rules to a declared type. */
        static Affinity of(String declared) {
            String type = declared.toLowerCase(Locale.ROOT);
            if (type.contains("int")) {
                return INTEGER;
            }
            if (type.matches("(?s).*(char|clob|text).*")) {
                return TEXT;
            }
            if (type.isEmpty() || type.contains("blob")) {
                return BLOB;
            }
            return type.matches("(?s).*(real|floa|doub).*") ? REAL : NUMERIC;
        }
    }

    private SqliteTypes() {}

    static List<SqlType> ofResult(Session session, String query, ResultSetMetaData columns) throws SQLException {
        List<SqlType> types = new ArrayList<>();
        List<Set<String>> sample = List.of();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            String name = columns.getColumnTypeName(i).toLowerCase(Locale.ROOT).strip();
            SqlType type = new SqlType(JDBCType.OTHER, name, columns.getPrecision(i), columns.getScale(i), true);
            if (name.equals("numeric") && type.precision() == 0 && !isDeclared(session, columns, i)) {
                sample = sample.isEmpty() ? sample(session, query, columns.getColumnCount()) : sample;
                types.add(sampled(type, sample.get(i - 1)));
            } else {
                types.add(declared(type));
            }
        }
        return types;
    }

    /** The driver says NUMERIC also where there is no type. */
    private static boolean isDeclared(Session session, ResultSetMetaData columns, int index) throws SQLException {
        String type = session.dialect()
                .columnTypes(session, columns.getTableName(index))
                .get(columns.getColumnLabel(index));
        return type != null && !type.isEmpty();
    }

    private static SqlType declared(SqlType type) {
        return switch (type.name()) {
            case "boolean", "bool" -> type.as(JDBCType.BOOLEAN, "boolean");
            case "date" -> type.as(JDBCType.DATE, "date");
            case "datetime", "timestamp" -> type.as(JDBCType.TIMESTAMP, type.name());
            case "decimal" -> type.as(JDBCType.DECIMAL, "decimal");
            case "numeric" -> type.as(JDBCType.NUMERIC, "numeric");
            case "json" -> type;
            default ->
                switch (Affinity.of(type.name())) {
                    // Every integer column holds 64 bits, whatever its name says.
                    case INTEGER -> type.as(JDBCType.BIGINT, "bigint");
                    case REAL -> type.as(JDBCType.DOUBLE, "double");
                    case BLOB -> type.as(JDBCType.BLOB, "blob");
                    case TEXT, NUMERIC -> type.as(JDBCType.VARCHAR, "text");
                };
        };
    }

    private static SqlType sampled(SqlType type, Set<String> kinds) {
        String name =
                kinds.size() == 1 ? kinds.iterator().next() : kinds.equals(Set.of("integer", "real")) ? "real" : "text";
        return declared(type.as(JDBCType.OTHER, name));
    }

    /** Returns the storage classes of the first values in each column. */
    private static List<Set<String>> sample(Session session, String query, int columns) throws SQLException {
        List<String> names = Staging.columns(columns);
        String kinds = names.stream()
                .map(name -> "group_concat(DISTINCT nullif(typeof(" + name + "), 'null'))")
                .collect(Collectors.joining(", "));
        try (Statement statement = session.connection().createStatement();
                ResultSet row = statement.executeQuery("WITH millrace (" + String.join(", ", names) + ") AS (" + query
                        + "\n) SELECT " + kinds + " FROM (SELECT * FROM millrace LIMIT " + SAMPLE_ROWS + ")")) {
            row.next();
            List<Set<String>> sample = new ArrayList<>();
            for (int i = 1; i <= columns; i++) {
                sample.add(Set.of(
                        Objects.requireNonNullElse(row.getString(i), "text").split(",", -1)));
            }
            return sample;
        }
    }
}
