package dev.millrace.databases;

import dev.millrace.testkit.Database;
import dev.millrace.testkit.Scratch;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A database of a test's own, as the jdbc input and output reach it. */
record JdbcDatabase(String driver, String url) {
    /** Between them, these have DDL inside and outside transactions, and fold names to either case. */
    enum Kind {
        SQLITE,
        H2,
        POSTGRESQL,
        MARIADB;

        JdbcDatabase fresh(Path folder) throws SQLException {
            return switch (this) {
                case SQLITE ->
                    new JdbcDatabase("org.sqlite.JDBC", "jdbc:sqlite:" + folder.resolve(Scratch.name() + ".db"));
                case H2 -> new JdbcDatabase("org.h2.Driver", "jdbc:h2:mem:" + Scratch.name() + ";DB_CLOSE_DELAY=-1");
                case POSTGRESQL -> on(Database.POSTGRESQL.fresh(), "org.postgresql.Driver", "postgresql", "postgres");
                case MARIADB -> on(Database.MARIADB.fresh(), "org.mariadb.jdbc.Driver", "mariadb", "root");
            };
        }

        private static JdbcDatabase on(Database.Fresh db, String driver, String scheme, String user) {
            return new JdbcDatabase(
                    driver,
                    "jdbc:%s://%s:%d/%s?user=%s".formatted(scheme, Scratch.LOOPBACK, db.port(), db.name(), user));
        }
    }

    /** The options of an input or an output, for the inside of a YAML mapping. */
    String options() {
        return "type: jdbc, driver_class: " + driver + ", url: '" + url + "'";
    }

    /** Runs statements, and gives each row of the last as its values with bars between them. Backticks quote names. */
    List<String> sql(String... statements) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                rows.clear();
                ResultSet result = statement.execute(
                                sql.replace("`", connection.getMetaData().getIdentifierQuoteString()))
                        ? statement.getResultSet()
                        : null;
                while (result != null && result.next()) {
                    StringJoiner row = new StringJoiner("|");
                    for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                        row.add(result.getString(i));
                    }
                    rows.add(row.toString());
                }
            }
        }
        return rows;
    }

    /** Lists the staging tables and receipts. */
    List<String> leftovers() throws SQLException {
        List<String> names = new ArrayList<>();
        try (Connection connection = DriverManager.getConnection(url);
                ResultSet tables =
                        connection.getMetaData().getTables(connection.getCatalog(), null, "millrace%", null)) {
            while (tables.next()) {
                names.add(tables.getString("TABLE_NAME"));
            }
        }
        return names;
    }
}
