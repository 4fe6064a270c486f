package dev.millrace.databases;

import dev.millrace.api.config.Settings;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.text.ColumnTypes;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.JDBCType;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The dialect of a database that is known only through its driver's metadata. */
final class StandardSql extends JdbcDialect {
    /** Most databases have decimals of this many digits. */
    private static final int MAX_PRECISION = 38;

    private final @Nullable String schema;
    private final boolean hasTransactions;
    private final boolean hasTransactionalDdl;
    /** The names of the database's types, in upper case. Only an output needs them. */
    private final Set<String> typeNames = new HashSet<>();

    StandardSql(Connection connection, Settings options) throws SQLException {
        super(connection.getMetaData().getIdentifierQuoteString().strip());
        DatabaseMetaData about = connection.getMetaData();
        schema = schemaOf(connection, options);
        hasTransactions = about.supportsTransactions();
        hasTransactionalDdl = hasTransactions
                && about.supportsDataDefinitionAndDataManipulationTransactions()
                && !about.dataDefinitionCausesTransactionCommit();
    }

    private static @Nullable String schemaOf(Connection connection, Settings options) throws SQLException {
        if (options.isSet(JdbcConnector.SCHEMA)) {
            return Session.nearest(
                            options.get(JdbcConnector.SCHEMA),
                            column(connection.getMetaData().getSchemas(), "TABLE_SCHEM"))
                    .orElseThrow(() -> options.invalid(JdbcConnector.SCHEMA, "the database has no such schema"));
        }
        try {
            return connection.getSchema();
        } catch (SQLFeatureNotSupportedException | AbstractMethodError olderDriver) {
            return null;
        }
    }

    /** Reads one column of a result of the metadata, and closes the result. */
    private static List<String> column(ResultSet rows, String label) throws SQLException {
        try (rows) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                Optional.ofNullable(rows.getString(label)).ifPresent(values::add);
            }
            return values;
        }
    }

    @Override
    void initialize(Session session) throws SQLException {
        long millis = session.options().get(Session.SOCKET_TIMEOUT).toMillis();
        try {
            if (session.connection().getNetworkTimeout() == 0) {
                session.connection().setNetworkTimeout(Runnable::run, (int) Math.min(Integer.MAX_VALUE, millis));
            }
        } catch (SQLFeatureNotSupportedException | AbstractMethodError olderDriver) {
            // Such a driver takes its timeout from the URL or the properties, if it has one.
        }
    }

    @Override
    @Nullable
    String schema(Settings options) {
        return schema;
    }

    @Override
    List<String> tables(Session session) throws SQLException {
        DatabaseMetaData about = session.connection().getMetaData();
        String escape = Matcher.quoteReplacement(Objects.requireNonNullElse(about.getSearchStringEscape(), ""));
        String pattern = schema == null ? null : schema.replaceAll("[_%]", escape + "$0");
        // Some drivers list indexes and sequences as kinds of table.
        String[] kinds = column(about.getTableTypes(), "TABLE_TYPE").stream()
                .filter(kind -> !kind.matches("(?i).*(index|sequence).*"))
                .toArray(String[]::new);
        return column(about.getTables(session.connection().getCatalog(), pattern, "%", kinds), "TABLE_NAME");
    }

    /** JDBC's FLOAT has double precision, and drivers name it and DOUBLE in many ways. */
    @Override
    List<SqlType> resultTypes(Session session, String query, ResultSetMetaData columns) throws SQLException {
        return SqlType.allOf(columns).stream()
                .map(type -> type.code() == JDBCType.FLOAT
                                || (type.code() == JDBCType.DOUBLE
                                        && !type.name().equals("money"))
                        ? type.as(JDBCType.DOUBLE, "double")
                        : type)
                .toList();
    }

    @Override
    ReadDialect prepareToRead(Session session, boolean userComparesInstants) {
        return new StandardReads(Types.VARCHAR);
    }

    @Override
    boolean isInstant(String typeName) {
        return typeName.matches("timestamptz|timestamp.* with time zone");
    }

    @Override
    void prepareToWrite(Session session) throws SQLException {
        column(session.connection().getMetaData().getTypeInfo(), "TYPE_NAME")
                .forEach(name -> typeNames.add(name.toUpperCase(Locale.ROOT)));
    }

    /** Returns the first of some types that the database has, or else the last. */
    private String firstKnown(String... types) {
        return Stream.of(types)
                .filter(type -> typeNames.contains(type.replaceFirst("\\(.*", "")))
                .findFirst()
                .orElse(types[types.length - 1]);
    }

    @Override
    String typeOf(ColumnType type, boolean isKey) {
        return switch (type) {
            case BOOLEAN -> firstKnown("BOOLEAN", "BOOL", "BIT", "SMALLINT");
            case LONG -> firstKnown("BIGINT", "INT8", "NUMERIC(19)");
            case DOUBLE -> "DOUBLE PRECISION";
            case STRING, JSON -> isKey ? "VARCHAR(255)" : firstKnown("LONGTEXT", "TEXT", "CLOB");
            case TIMESTAMP -> firstKnown("DATETIME2", "DATETIME(6)", "TIMESTAMP");
        };
    }

    @Override
    Optional<String> exactType(Field field, boolean isKey) {
        return Optional.ofNullable(
                switch (ColumnTypes.nameOf(field)) {
                    case INT -> "INTEGER";
                    case BINARY -> firstKnown("LONGBLOB", "BYTEA", "BLOB");
                    case DATE -> "DATE";
                    default -> null;
                });
    }

    @Override
    Optional<String> decimalType(LogicalType.Decimal decimal) {
        return Optional.of("DECIMAL(" + decimal.precision() + ", " + decimal.scale() + ")")
                .filter(any -> decimal.precision() > 0 && decimal.precision() <= MAX_PRECISION);
    }

    @Override
    boolean hasTransactions() {
        return hasTransactions;
    }

    @Override
    boolean hasTransactionalDdl() {
        return hasTransactionalDdl;
    }

    @Override
    void checkMode(Settings options, TableOutput.Mode mode) {
        if (mode.merges()) {
            throw options.invalid(
                    TableOutput.MODE,
                    "the jdbc output merges only on SQLite; insert into another table, and merge from it in after_load");
        }
        if (!hasTransactions && !mode.isDirect()) {
            throw options.invalid(
                    TableOutput.MODE, "needs transactions, which this database does not have; use insert_direct");
        }
    }

    @Override
    void merge(Session session, Target target, String staged, List<String> rules) {
        throw new IllegalStateException("checkMode refuses to merge");
    }

    @Override
    void createTable(Session session, String name, String definitions, String tableOptions) throws SQLException {
        if (!tables(session).contains(name)) {
            session.execute("CREATE TABLE " + session.table(name) + " (" + definitions + ") " + tableOptions);
        }
    }

    @Override
    void dropTable(Session session, String name) throws SQLException {
        if (tables(session).contains(name)) {
            session.execute("DROP TABLE " + session.table(name));
        }
    }

    /** A foreign key follows its parent through a rename, so it would end up on the table that is set aside. */
    @Override
    void checkReplaceable(Session session, String name) throws SQLException {
        Connection connection = session.connection();
        if (tables(session).contains(name)) {
            refuseToReplace(
                    name,
                    column(
                                    connection.getMetaData().getExportedKeys(connection.getCatalog(), schema, name),
                                    "FKTABLE_NAME")
                            .stream()
                            .filter(child -> !child.equals(name))
                            .distinct()
                            .toList());
        }
    }

    @Override
    void indexRanges(Session session, String name) throws SQLException {
        Connection connection = session.connection();
        if (column(
                        connection.getMetaData().getIndexInfo(connection.getCatalog(), schema, name, false, true),
                        "INDEX_NAME")
                .isEmpty()) {
            session.execute("CREATE INDEX " + quote(name + "_places") + " ON " + session.table(name) + " ("
                    + Staging.ORIGIN + ")");
        }
    }

    @Override
    RowWriter writer(RowWriter.Destination into) throws SQLException {
        StandardBinder binder = StandardBinder.of(into);
        return new BatchWriter(into, page -> Parameters.of(into.columns(), page, binder));
    }
}
