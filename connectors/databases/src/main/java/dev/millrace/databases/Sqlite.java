package dev.millrace.databases;

import dev.millrace.api.config.Settings;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.records.text.ColumnTypes;
import java.io.IOException;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** SQLite, which has one writer at a time, and in which any column can hold a value of any type. */
final class Sqlite extends JdbcDialect {
    private static final long DRIVERS_BUSY_MILLIS = 3000;
    private static final long BUSY_MILLIS = 30_000;
    /** The cache holds a whole page of rows, in KiB. See {@link ImpatientWriter}. */
    private static final int CACHE_SIZE = 32 << 10;

    private final SqliteTimes times;

    Sqlite(Settings options) {
        super("\"");
        if (!options.find(JdbcConnector.SCHEMA).orElse("main").equals("main")) {
            throw options.invalid(JdbcConnector.SCHEMA, "SQLite has no schemas; remove this option");
        }
        times = SqliteTimes.of(options);
    }

    @Override
    void initialize(Session session) throws SQLException {
        if (session.queryLong("PRAGMA busy_timeout") == DRIVERS_BUSY_MILLIS) {
            session.execute("PRAGMA busy_timeout = " + BUSY_MILLIS);
        }
    }

    @Override
    List<String> tables(Session session) throws SQLException {
        return session.query("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')");
    }

    @Override
    List<String> primaryKey(Session session, String name) throws SQLException {
        return session.query("SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk", name);
    }

    /** The driver would report a column without a type as NUMERIC. */
    @Override
    Map<String, String> columnTypes(Session session, String name) throws SQLException {
        List<String> names = session.query("SELECT name FROM pragma_table_info(?) ORDER BY cid", name);
        List<String> types = session.query("SELECT type FROM pragma_table_info(?) ORDER BY cid", name);
        return IntStream.range(0, names.size()).boxed().collect(Collectors.toMap(names::get, types::get));
    }

    @Override
    List<SqlType> resultTypes(Session session, String query, ResultSetMetaData columns) throws SQLException {
        return SqliteTypes.ofResult(session, query, columns);
    }

    @Override
    ReadDialect prepareToRead(Session session, boolean userComparesInstants) {
        return new StandardReads(Types.VARCHAR) {
            @Override
            public ColumnReader reader(SourceColumn column, ExtraColumns extras) {
                return new SqliteReader(column, this, extras, times);
            }
        };
    }

    /** The driver's {@code execute} would run the first of several statements, and drop the others. */
    @Override
    void executeUsersSql(Session session, String sql) throws SQLException {
        try (Statement statement = session.connection().createStatement()) {
            statement.executeUpdate(sql);
        }
    }

    @Override
    String typeOf(ColumnType type, boolean isKey) {
        return switch (type) {
            case BOOLEAN -> "BOOLEAN";
            case LONG -> "BIGINT";
            case DOUBLE -> "DOUBLE PRECISION";
            case STRING, JSON -> "TEXT";
            case TIMESTAMP -> "TIMESTAMP";
        };
    }

    @Override
    Optional<String> exactType(Field field, boolean isKey) {
        return Optional.ofNullable(
                switch (ColumnTypes.nameOf(field)) {
                    case BINARY -> "BLOB";
                    case DATE -> "DATE";
                    default -> null;
                });
    }

    /** SQLite keeps a decimal as a double, so a wider one goes into a text column. */
    @Override
    Optional<String> decimalType(LogicalType.Decimal decimal) {
        return Optional.of("DECIMAL(" + decimal.precision() + ", " + decimal.scale() + ")")
                .filter(any -> decimal.heldAs() != ColumnType.STRING);
    }

    @Override
    boolean isInstant(String typeName) {
        return false;
    }

    @Override
    boolean locksWholeDatabase() {
        return true;
    }

    @Override
    boolean hasTransactionalDdl() {
        return true;
    }

    @Override
    void prepareToWrite(Session session) throws SQLException {
        session.execute("PRAGMA cache_size = -" + CACHE_SIZE);
    }

    @Override
    String rangeColumn() {
        return "rowid";
    }

    @Override
    long rangeEnd(Session session, String staging, long lastOrigin) throws SQLException {
        return session.queryLong("SELECT COALESCE(MAX(rowid), 0) FROM " + staging);
    }

    /** Where foreign keys are enforced, dropping a table first deletes its rows, and that can cascade. */
    @Override
    void checkReplaceable(Session session, String name) throws SQLException {
        if (session.queryLong("PRAGMA foreign_keys") == 1) {
            refuseToReplace(
                    name,
                    session.query(
                            "SELECT DISTINCT m.name FROM sqlite_master m, pragma_foreign_key_list(m.name) k WHERE k.\"table\" = ? COLLATE NOCASE AND m.name <> ?",
                            name,
                            name));
        }
    }

    @Override
    void merge(Session session, Target target, String staged, List<String> rules) throws SQLException {
        List<String> assignments = rules.isEmpty()
                ? target.names().stream()
                        .map(name -> quote(name) + " = excluded." + quote(name))
                        .toList()
                : rules;
        session.execute(target.insertFrom(session, target.table(), staged) + " ORDER BY rowid ON CONFLICT ("
                + session.quoteAll(target.mergeKeys()) + ") DO UPDATE SET " + String.join(", ", assignments));
    }

    @Override
    RowWriter writer(RowWriter.Destination into) throws SQLException {
        SqliteBinder binder = new SqliteBinder(into.columns(), times);
        Session session = into.session();
        return new ImpatientWriter(
                session,
                new BatchWriter(into, page -> Parameters.of(into.columns(), page, binder)),
                session.queryLong("PRAGMA busy_timeout"));
    }

    /**
     * Does not wait for locks between the first page, which takes the write lock, and the commit. SQLite cannot empty its cache into the
     * file while another connection reads. It then lets the cache grow, but only after waiting out the timeout, for every row.
     */
    private record ImpatientWriter(Session session, RowWriter rows, long busyMillis) implements RowWriter {
        @Override
        public PageWriter.Step encode(Page page, long[] lines) throws IOException {
            PageWriter.Step step = rows.encode(page, lines);
            return () -> {
                step.write();
                Session.run(() -> session.execute("PRAGMA busy_timeout = 0"));
            };
        }

        @Override
        public void finish() throws IOException {
            rows.finish();
            Session.run(() -> session.execute("PRAGMA busy_timeout = " + busyMillis));
        }
    }
}
