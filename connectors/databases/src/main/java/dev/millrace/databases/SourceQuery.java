package dev.millrace.databases;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.page.Schema;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The query of a database input as the config gives it, and the columns that the server says it has. */
final class SourceQuery {
    /** A quoted text or a cast, which stay as they are; or a {@code :name}. */
    private static final Pattern PLACEHOLDER = Pattern.compile("'[^']*+'|\"[^\"]*+\"|::|:(\\w+)");

    private final Session session;
    private final Settings options;
    private final String table;
    private final String sql;
    private final List<SourceColumn> columns = new ArrayList<>();
    private final Set<SourceColumn> nullable = new HashSet<>();
    private final Schema schema;
    private final List<String> primaryKey;

    SourceQuery(Session session) throws SQLException {
        this.session = session;
        options = session.options();
        table = options.isSet(TableInput.TABLE) ? session.resolve(options.get(TableInput.TABLE)) : "";
        sql = table.isEmpty()
                ? options.get(TableInput.QUERY).replaceFirst("[;\\s]+$", "")
                : "SELECT " + options.get(TableInput.SELECT) + " FROM " + session.table(table)
                        + options.find(TableInput.WHERE)
                                .map(where -> " WHERE (" + where + "\n)")
                                .orElse("");

        describe();
        schema = new Schema(columns.stream().map(SourceColumn::field).toList());
        session.checkColumnNames(SourceColumn.COLUMN_OPTIONS, schema);
        primaryKey = table.isEmpty() ? List.of() : session.dialect().primaryKey(session, table);
    }

    private void describe() throws SQLException {
        String text = isRaw() ? withParameters(new ArrayList<>()) : sql;
        try (PreparedStatement query = session.connection().prepareStatement(text)) {
            ResultSetMetaData described = query.getMetaData();
            if (described == null) {
                throw new SQLException("the query gives no rows");
            }
            for (SqlType type : session.dialect().resultTypes(session, text, described)) {
                int index = columns.size() + 1;
                columns.add(SourceColumn.of(session, index, described.getColumnLabel(index), type));
                if (type.isNullable()) {
                    nullable.add(columns.get(index - 1));
                }
            }
        } catch (SQLException e) {
            throw unlessMistake(e);
        }
    }

    /** The table's name as the server spells it. It is empty if the config gives a query. */
    String table() {
        return table;
    }

    /** The query without an order, and without what an incremental run adds. */
    String sql() {
        return sql;
    }

    List<SourceColumn> columns() {
        return columns;
    }

    Schema schema() {
        return schema;
    }

    /** The columns of the table's primary key, which the query need not select. There are none without a table. */
    List<String> primaryKey() {
        return primaryKey;
    }

    boolean isNullable(SourceColumn column) {
        return nullable.contains(column);
    }

    /** Whether the user's own SQL compares and orders the rows of an incremental run. */
    boolean isRaw() {
        return options.get(TableInput.RAW_QUERY);
    }

    SourceColumn column(String name) {
        return columns.get(schema.indexOf(Session.nearest(name, schema.names()).orElse(name)));
    }

    /** Throws a config error if the failure is a mistake in the user's SQL, and otherwise returns the failure. */
    private SQLException unlessMistake(SQLException failure) {
        if (SqlErrors.isMistake(failure)) {
            throw options.invalid(source(), SqlErrors.describe(failure));
        }
        return failure;
    }

    /** The option that messages about the query point to. */
    Setting<String> source() {
        return options.isSet(TableInput.TABLE) ? TableInput.TABLE : TableInput.QUERY;
    }

    /** Runs a statement that was made from this query. */
    ResultSet execute(PreparedStatement query) throws SQLException {
        try {
            return query.executeQuery();
        } catch (SQLException e) {
            throw unlessMistake(e);
        }
    }

    /** Asks the server for the name and type of each column. They can change between two transactions. */
    List<String> currentColumns() throws SQLException {
        try (Statement statement = session.connection().createStatement()) {
            ResultSetMetaData result = statement
                    .executeQuery("SELECT * FROM (" + sql + "\n) " + ExtraColumns.SUBQUERY + " WHERE 1 = 0")
                    .getMetaData();
            List<String> found = new ArrayList<>();
            for (int i = 1; i <= result.getColumnCount(); i++) {
                found.add(result.getColumnLabel(i) + " " + result.getColumnTypeName(i) + " " + result.getScale(i));
            }
            return found;
        }
    }

    /** Runs SQL that was made from this query, and returns the first value of its result, or null if that has no row. */
    @Nullable
    String firstValue(String derived) throws SQLException {
        try (PreparedStatement statement = session.connection().prepareStatement(derived)) {
            ResultSet result = execute(statement);
            return result.next() ? result.getString(1) : null;
        }
    }

    /** Replaces each {@code :column} in the user's query by a parameter, and adds the index of that incremental column to a list. */
    String withParameters(List<Integer> parameters) {
        List<String> names = options.texts(TableInput.INCREMENTAL_COLUMNS);
        return PLACEHOLDER
                .matcher(sql)
                .replaceAll(found -> found.group(1) != null
                                && names.contains(found.group(1))
                                && parameters.add(names.indexOf(found.group(1)))
                        ? "?"
                        : "$0");
    }
}
