package dev.millrace.databases;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * What differs between the servers. An argument called {@code name} is a table's bare name. Other arguments that name a
 * table are SQL, as {@link Session#table} gives it.
 */
abstract class Dialect {
    /** The {@code type} of the input and the output. */
    final String name;

    final Setting<Integer> port;
    private final String quote;

    Dialect(String name, int defaultPort, String quote) {
        this.name = name;
        this.port = Setting.of("port", ValueType.PORT, "Its port.").byDefault(defaultPort);
        this.quote = quote;
    }

    /** Returns {@code host:port}. */
    final String address(Settings options) {
        return options.get(Session.HOST) + ":" + options.get(port);
    }

    final String quote(String identifier) {
        return quote + identifier.replace(quote, quote + quote) + quote;
    }

    /** Declares the connection options that only this server has. */
    abstract List<Setting<?>> settings();

    /** Connects. The properties hold the credentials and the user's {@code options}, which win over the dialect's defaults. */
    abstract Connection connect(Settings options, String database, Properties properties) throws SQLException;

    /** Sets up a new session, before its first transaction. */
    abstract void initialize(Session session) throws SQLException;

    /**
     * Returns the name under which the server keeps a table or a column.
     *
     * @throws IllegalArgumentException if the server would refuse it for its length
     */
    abstract String storedName(String identifier);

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
    Optional<KeyRanges> keyRanges(Session session, String name, String keyColumn) throws SQLException {
        return Optional.empty();
    }

    /** Prepares a session to write rows. */
    void prepareToWrite(Session session) throws SQLException {}

    /** Waits until no other session has the advisory lock with that key, and holds it until this session ends. */
    abstract void lock(Session session, String key) throws SQLException;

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
    abstract String rangeColumn();

    /** Returns the end of that range for the task that has just written, whose origins are at most {@code lastOrigin}. */
    abstract long rangeEnd(Session session, String staging, long lastOrigin) throws SQLException;

    /** Makes such ranges quick to read. */
    void indexRanges(Session session, String name) throws SQLException {}

    abstract RowWriter writer(RowWriter.Destination into) throws SQLException;

    /** Creates a table for the user, unless it exists. */
    void createTable(Session session, String table, String definitions, String tableOptions) throws SQLException {
        session.execute("CREATE TABLE IF NOT EXISTS " + table + " (" + definitions + ") " + tableOptions);
    }

    /** Fails if replacing the table would damage another. */
    void checkReplaceable(Session session, String name) throws SQLException {}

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
