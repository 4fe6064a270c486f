package dev.millrace.databases;

import dev.millrace.api.config.Setting;
import dev.millrace.records.ColumnType;
import dev.millrace.records.LogicalType;
import dev.millrace.records.PageWriter;
import dev.millrace.records.config.Options;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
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
    Connection connect(Options options, String host, String database, Properties properties) throws SQLException;

    String quote(String name);

    /** The schema that holds the tables, where the server has schemas. */
    default @Nullable String schema(Options options) {
        return null;
    }

    /** The type of a column that a load makes. */
    String typeOf(ColumnType type, boolean isKey);

    /** The type of a decimal column that a load makes, unless the server has none that is wide enough. */
    Optional<String> decimalType(LogicalType.Decimal decimal);

    /** Whether a column of this type holds instants, and not local times. */
    boolean isInstant(String typeName);

    /** Reads a column that holds instants. */
    @Nullable
    Instant readInstant(ResultSet rows, int column) throws SQLException;

    /** The parameter for such a column. */
    Object instantParameter(Instant time);

    /** The SQL type with which to bind a string, so that the server converts it as it would a literal. */
    int untypedString();

    /** Waits until no other session has the lock of that name, and keeps it until this one ends. */
    void lock(Session session, String name) throws SQLException;

    /** Whether a transaction can make and drop tables. */
    boolean hasTransactionalDdl();

    /** Makes an empty staging table of the columns that a select list takes from a table. */
    String createStagingLike(String staging, String selectList, String table);

    /** Makes an empty staging table with some column definitions. */
    String createStaging(String staging, String definitions);

    /** Adds a column that numbers rows in the order of their arrival. */
    String addRowNumbers(String staging, String column);

    /** Sends the pages of one task into some columns of a table. */
    PageWriter writer(Session session, String table, List<String> names, List<TargetColumn> columns)
            throws SQLException;

    /** Updates or inserts each staged row by its key. Of rows with one key, the last wins. */
    void merge(Session session, Target target, String staging, List<String> keys, List<String> rules)
            throws SQLException;
}
