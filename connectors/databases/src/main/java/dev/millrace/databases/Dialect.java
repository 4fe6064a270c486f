package dev.millrace.databases;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.LogicalType;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** What differs between the servers. Table names in its arguments are quoted already. */
interface Dialect {
    String name();

    /** Its own options of a connection. */
    List<Setting<?>> settings();

    /** Connects, with the user's {@code options} among the properties. */
    Connection connect(Settings options, String host, String database, Properties properties) throws SQLException;

    int port(Settings options);

    String quote(String name);

    /**
     * The name under which the server keeps a table or a column.
     *
     * @throws IllegalArgumentException if the server would refuse it for its length
     */
    String storedName(String name);

    /** The columns of a table whose values the server computes. The name is not quoted. */
    List<String> computedColumns(Session session, String name) throws SQLException;

    /** The columns of a table that the server numbers, and that no UPDATE may set. The name is not quoted. */
    default List<String> identityColumns(Session session, String name) throws SQLException {
        return List.of();
    }

    /** The schema that holds the tables, where the server has schemas. */
    default @Nullable String schema(Settings options) {
        return null;
    }

    /** The type of a column that a load makes. */
    String typeOf(ColumnType type, boolean isKey);

    /** The type of a decimal column that a load makes, unless the server has none that is wide enough. */
    Optional<String> decimalType(LogicalType.Decimal decimal);

    /** Whether a column of this type holds instants, and not local times. */
    boolean isInstant(String typeName);

    /** The zone that the driver's properties say the server is in. */
    default Optional<ZoneId> declaredZone(Settings options) {
        return Optional.empty();
    }

    /** Runs SQL from the config, such as {@code before_load}. */
    default void executeUsersSql(Session session, String sql) throws SQLException {
        session.execute(sql);
    }

    /**
     * Prepares a session for the query that it is about to run.
     *
     * @param userComparesInstants whether the user's own SQL takes an instant as a parameter
     */
    ReadDialect reading(Session session, boolean userComparesInstants) throws SQLException;

    /** Waits until no other session has the lock of that name, and keeps it until this one ends. */
    void lock(Session session, String name) throws SQLException;

    /** Whether a transaction can make and drop tables. */
    boolean hasTransactionalDdl();

    /**
     * Makes an empty staging table, with {@link Staging#PLACE} beside the given columns.
     *
     * @param numbered whether it needs {@link Staging#ROW_NUMBER}, which numbers the rows in the order of their arrival
     * @param columns column definitions or, with a model, a select list that takes columns from it as {@code t}
     */
    void createStaging(Session session, String staging, String columns, Optional<String> model, boolean numbered)
            throws SQLException;

    /** What to add to a CREATE TABLE, so that changes to the table can be rolled back. */
    default String transactionalTable() {
        return "";
    }

    /** Whether changes to a table can be rolled back. The name is not quoted. */
    default boolean canRollBack(Session session, String name) throws SQLException {
        return true;
    }

    /** Checks now, and after each later statement of the transaction, the constraints that would wait for its commit. */
    default void checkDeferredConstraints(Session session) throws SQLException {}

    /** The column of a staging table in which each task that shares the table has a range of its own. */
    String rangeColumn();

    /** The end of that range for the task that has just written, and whose places go up to the given one. */
    long rangeEnd(Session session, String staging, long lastPlace) throws SQLException;

    /** Makes such ranges quick to read. The name is not quoted. */
    default void indexRanges(Session session, String name) throws SQLException {}

    RowWriter writer(Session session, Target target, RowWriter.Receiver into) throws SQLException;

    /** Sets up a session that writes rows. */
    default void prepareToWrite(Session session) throws SQLException {}

    /** Makes a table for the user, unless there is one. */
    default void createTable(Session session, String table, String definitions, String tableOptions)
            throws SQLException {
        session.execute("CREATE TABLE IF NOT EXISTS " + table + " (" + definitions + ") " + tableOptions);
    }

    /** Fails if replacing the table would damage another. The name is not quoted. */
    default void checkReplaceable(Session session, String name) throws SQLException {}

    /** Fails if the table cannot be merged into by these keys. */
    default void checkMergeKeys(Session session, Target target, List<String> keys) throws SQLException {}

    /** Updates or inserts each staged row by its key. Of rows with one key, the last wins. The rows are given as by {@link StagedRows#from}. */
    void merge(Session session, Target target, String staging, List<String> keys, List<String> rules)
            throws SQLException;
}
