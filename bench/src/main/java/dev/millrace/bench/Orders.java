package dev.millrace.bench;

import dev.millrace.testkit.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;

/** A generated table of orders with eight typed columns, which DuckDB writes in each format and recognizes again. */
record Orders(Path folder, int rows) {
    /** The columns as Flink and Spark declare them. */
    static final String SQL_COLUMNS =
            "id BIGINT, placed TIMESTAMP, customer BIGINT, country STRING, item STRING, amount DOUBLE, gift BOOLEAN, remark STRING";

    private static final String COLUMNS = """
            columns: [{name: id, type: long}, {name: placed, type: timestamp}, {name: customer, type: long},
              {name: country, type: string}, {name: item, type: string}, {name: amount, type: double},
              {name: gift, type: boolean}, {name: remark, type: string}], default_timestamp_format: '%Y-%m-%d %H:%M:%S'""";
    private static final String VALUES = """
            i AS id, TIMESTAMP '2024-03-05' + to_seconds(i // 100) AS placed, (hash(i, 1) % 500000)::BIGINT AS customer,
            'land' || hash(i, 2) % 20 AS country, 'catalog/' || md5((hash(i, 3) % 100000000)::VARCHAR) AS item,
            hash(i, 4) % 100000 / 100 AS amount, hash(i, 5) % 10 = 0 AS gift,
            ['none', 'call first, then wait at the gate', '부재 시 경비실', 'marked "urgent"', NULL][1 + (hash(i, 6) % 5)::INT] AS remark""";

    /** Returns the file with that extension, and writes it if it is the first time. */
    Path file(String extension) throws SQLException, IOException {
        Path file = Files.createDirectories(folder.resolve(extension)).resolve("orders." + extension);
        if (Files.notExists(file)) {
            DuckDb.query("COPY (SELECT " + VALUES + " FROM range(" + rows + ") t(i)) TO '" + file + "'");
        }
        return file;
    }

    /** Returns the loader's parser for a format. */
    static String parser(String format) {
        return switch (format) {
            case "csv" -> "{type: csv, skip_header_lines: 1, escape: '\"', " + COLUMNS + "}";
            case "jsonl" -> "{type: jsonl, " + COLUMNS + "}";
            default -> "{type: " + format + "}";
        };
    }

    /** Returns DuckDB's expression for some files of a format. */
    static String table(String format, Object files) {
        String types = SQL_COLUMNS.replaceAll("(\\w+) (\\w+)", "$1: '$2'");
        return switch (format) {
            case "csv" ->
                "read_csv('" + files + "', header = true, auto_detect = false, escape = '\"', columns = {" + types
                        + "})";
            case "jsonl" -> "read_json('" + files + "', format = 'newline_delimited', columns = {" + types + "})";
            default -> "read_parquet('" + files + "')";
        };
    }

    /** Fails unless a table has exactly these rows. */
    void check(String table) throws SQLException, IOException {
        String digest =
                "SELECT count(*), sum(hash(id, placed::TIMESTAMP, customer, country, item, amount, gift, remark)) FROM ";
        if (!DuckDb.query(digest + table).equals(DuckDb.query(digest + table("parquet", file("parquet"))))) {
            throw new IOException(table + " does not hold the rows that were read");
        }
    }
}
