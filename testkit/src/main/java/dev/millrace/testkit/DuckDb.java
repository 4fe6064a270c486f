package dev.millrace.testkit;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** An independent reader and writer of Parquet. */
public final class DuckDb {
    private DuckDb() {}

    /** Runs a statement, and gives each row of its result as values with bars between them. */
    public static List<String> query(String sql) throws SQLException {
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duck.createStatement()) {
            statement.execute("set autoinstall_known_extensions = false; set TimeZone = 'UTC'");
            List<String> rows = new ArrayList<>();
            if (statement.execute(sql)) {
                ResultSet result = statement.getResultSet();
                while (result.next()) {
                    StringJoiner row = new StringJoiner("|");
                    for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                        row.add(result.getString(column));
                    }
                    rows.add(row.toString());
                }
            }
            return rows;
        }
    }

    /** Copies the finished files of an output to a local folder, and gives a table expression for them. */
    public static String table(Output output, Path folder) throws IOException {
        for (String name : output.names()) {
            Path copy = folder.resolve(name);
            if (name.endsWith(".parquet") && Files.notExists(copy)) {
                Files.createDirectories(requireNonNull(copy.getParent()));
                try (InputStream in = output.fileSystem().open(output.path(name))) {
                    Files.copy(in, copy);
                }
            }
        }
        return "read_parquet('" + folder + "/**/*.parquet', hive_partitioning = true)";
    }
}
