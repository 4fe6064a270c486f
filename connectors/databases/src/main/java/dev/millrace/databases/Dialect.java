package dev.millrace.databases;

import dev.millrace.api.config.Settings;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What differs between the databases. An argument called {@code name} is a table's bare name. Other arguments that name a
 * table are SQL, as {@link Session#table} gives it.
 */
abstract class Dialect {
    private final String quote;

    Dialect(String quote) {
        this.quote = quote;
    }

    final String quote(String identifier) {
        if (quote.isEmpty() && !identifier.matches("\\w+")) {
            throw new IllegalArgumentException(
                    "the database cannot quote names, so it cannot take the name " + identifier);
        }
        return quote + identifier.replace(quote, quote + quote) + quote;
    }

    /** Sets up a new session, before its first transaction. */
    abstract void initialize(Session session) throws SQLException;

    /**
     * Returns the name under which the server keeps a table or a column.
     *
     * @throws IllegalArgumentException if the server would refuse it for its length
     */
    abstract String storedName(String identifier);

    /** Lists the tables and views. */
    abstract List<String> tables(Session session) throws SQLException;

    List<String> primaryKey(Session session, String name) throws SQLException {
        Connection connection = session.connection();
        try (ResultSet columns =
                connection.getMetaData().getPrimaryKeys(connection.getCatalog(), schema(session.options()), name)) {
            SortedMap<Integer, String> key = new TreeMap<>();
            while (columns.next()) {
                key.put(columns.getInt("KEY_SEQ"), columns.getString("COLUMN_NAME"));
            }
            return List.copyOf(key.values());
        }
    }

    /** Returns the names of a table's columns, each with the name of its type. */
    Map<String, String> columnTypes(Session session, String name) throws SQLException {
        try (Statement statement = session.connection().createStatement();
                ResultSet none = statement.executeQuery("SELECT * FROM " + session.table(name) + " WHERE 1 = 0")) {
            ResultSetMetaData columns = none.getMetaData();
            Map<String, String> types = new HashMap<>();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                types.put(columns.getColumnLabel(i), columns.getColumnTypeName(i));
            }
            return types;
        }
    }

    /** Returns the types of the columns of a query, given what the driver says of them. */
    List<SqlType> resultTypes(Session session, String query, ResultSetMetaData columns) throws SQLException {
        return SqlType.allOf(columns);
    }

    /** Lists the columns of a table whose values the server computes. */
    abstract List<String> computedColumns(Session session, String name) throws SQLException;

    /** Lists the columns of a table that the server numbers, and that no UPDATE may set. */
    List<String> identityColumns(Session session, String name) throws SQLException {
        return List.of();
    }

    /** Returns the schema that holds the tables, or null if the server has no schemas. */
    @Nullable
    String schema(Settings options) {
        return null;
    }

    /** Returns the SQL type for a column of a table that a load creates. */
    abstract String typeOf(ColumnType type, boolean isKey);

    /** Returns the SQL type for a column of a logical type other than decimal, unless {@link #typeOf} gives the nearest. */
    abstract Optional<String> exactType(Field field, boolean isKey);

    /** Returns the SQL type for a decimal column, unless the server has none that is wide enough. */
    abstract Optional<String> decimalType(LogicalType.Decimal decimal);

    /** Whether a column of this type holds instants, and not local times. */
    abstract boolean isInstant(String typeName);

    /** Returns the server's zone, if the driver's properties in the config name one. */
    Optional<ZoneId> declaredZone(Settings options) {
        return Optional.empty();
    }

    /** Runs SQL from the config, such as {@code before_load}. */
    void executeUsersSql(Session session, String sql) throws SQLException {
        session.execute(sql);
    }

    /**
     * Prepares a session for the query that it is about to run.
     *
     * @param userComparesInstants whether the user's own SQL takes an instant as a parameter
     */
    abstract ReadDialect prepareToRead(Session session, boolean userComparesInstants) throws SQLException;

    /** Splits a whole table with an integer key into ranges that several connections read, if the server can and it pays. */
    Optional<ParallelScan> parallelScan(Session session, String name, String keyColumn) throws SQLException {
        return Optional.empty();
    }

    /** Whether a cluster may read a table in ranges of its key, which are found with {@code LIMIT} and {@code OFFSET}. */
    boolean splitsByKey() {
        return false;
    }

    /** Begins a transaction whose snapshot other sessions can join, and names it. The name is empty if the server cannot do that. */
    String exportSnapshot(Session session) throws SQLException {
        return "";
    }

    /** Begins a transaction in a snapshot that {@link #exportSnapshot} has named. */
    void joinSnapshot(Session session, String snapshot) throws SQLException {}

    /** Prepares a session to write rows. */
    void prepareToWrite(Session session) throws SQLException {}

    /** Waits until no other session has the advisory lock with that key, and holds it until this session ends. */
    abstract void lock(Session session, String key) throws SQLException;

    boolean hasTransactions() {
        return true;
    }

    /** Whether a transaction that writes keeps all others from writing, and one that reads may keep them from committing. */
    boolean locksWholeDatabase() {
        return false;
    }

    /** Sets the isolation of the transaction that is about to begin. */
    void isolate(Session session, Isolation level) throws SQLException {
        session.execute("SET TRANSACTION ISOLATION LEVEL " + level.name().replace('_', ' '));
    }

    /** Closes a connection, and rolls back what it has not committed. */
    void close(Connection connection) throws SQLException {
        connection.close();
    }

    /** Works like {@link #close}, but does not first fetch the rest of an open result, if the driver can avoid that. */
    void abort(Connection connection) throws SQLException {
        connection.abort(Runnable::run);
    }

    /** Throws a config error if the database cannot load in a mode. */
    void checkMode(Settings options, TableOutput.Mode mode) {}

    /** Whether creating or dropping a table can be part of a transaction. */
    abstract boolean hasTransactionalDdl();

    /**
     * Creates an empty staging table, with {@link Staging#ORIGIN} beside the given columns.
     *
     * @param columns column definitions or, with a model table, a select list that takes columns from it as {@code t}
     * @param numbered whether the table needs {@link Staging#ROW_NUMBER}
     */
    abstract void createStaging(
            Session session, String staging, String columns, Optional<String> model, boolean numbered)
            throws SQLException;

    /** Returns what a CREATE TABLE must end with, so that changes to the table can be rolled back. */
    String transactionalTable() {
        return "";
    }

    /** Whether changes to a table can be rolled back. */
    boolean canRollBack(Session session, String name) throws SQLException {
        return true;
    }

    /** Checks now, and after each later statement of the transaction, the constraints that would wait for its commit. */
    void checkDeferredConstraints(Session session) throws SQLException {}

    /** Names the column of a shared staging table in which each task has its own range of values. */
    String rangeColumn() {
        return Staging.ORIGIN;
    }

    /** Returns the end of that range for the task that has just written, whose origins are at most {@code lastOrigin}. */
    long rangeEnd(Session session, String staging, long lastOrigin) throws SQLException {
        return lastOrigin;
    }

    /** Makes such ranges quick to read. */
    void indexRanges(Session session, String name) throws SQLException {}

    abstract RowWriter writer(RowWriter.Destination into) throws SQLException;

    /** Creates a table, unless it exists. */
    void createTable(Session session, String name, String definitions, String tableOptions) throws SQLException {
        session.execute("CREATE TABLE IF NOT EXISTS " + session.table(name) + " (" + definitions + ") " + tableOptions);
    }

    /** Drops a table, if it exists. */
    void dropTable(Session session, String name) throws SQLException {
        session.execute("DROP TABLE IF EXISTS " + session.table(name));
    }

    /**
     * Gives a table the name of another, where DDL is not transactional.
     *
     * @param aside the new name for that other table, unless there is no such table
     */
    void swap(Session session, String fresh, String name, Optional<String> aside) throws SQLException {
        if (aside.isPresent()) {
            rename(session, name, aside.get());
        }
        try {
            rename(session, fresh, name);
        } catch (SQLException e) {
            if (aside.isPresent()) {
                rename(session, aside.get(), name);
            }
            throw e;
        }
    }

    private void rename(Session session, String from, String to) throws SQLException {
        session.execute("ALTER TABLE " + session.table(from) + " RENAME TO " + quote(to));
    }

    /** Deletes at least one of a task's staged rows, given as {@link StagedRows#from} gives them. */
    void deleteSome(Session session, String staged) throws SQLException {
        long first = session.queryLong("SELECT MIN(" + Staging.ORIGIN + ") FROM " + staged);
        session.execute("DELETE FROM " + staged + " AND " + Staging.ORIGIN + " = " + first);
    }

    /** Fails if replacing the table would damage another. */
    void checkReplaceable(Session session, String name) throws SQLException {}

    /** Fails if there are any tables whose foreign keys refer to the one that is to be replaced. */
    static void refuseToReplace(String name, List<String> children) throws SQLException {
        if (!children.isEmpty()) {
            throw new SQLException(name + " cannot be replaced, since a foreign key of " + String.join(", ", children)
                    + " refers to it; use mode: merge, or drop the foreign key");
        }
    }

    /** Fails if the table cannot be merged into by its merge keys. */
    void checkMergeKeys(Session session, Target target) throws SQLException {}

    /**
     * Updates or inserts each staged row by its key. Of rows with one key, the last wins.
     *
     * @param staged the rows, as {@link StagedRows#from} gives them
     * @param rules the user's assignments for a row that exists; with none, the staged values replace its own
     */
    abstract void merge(Session session, Target target, String staged, List<String> rules) throws SQLException;
}
