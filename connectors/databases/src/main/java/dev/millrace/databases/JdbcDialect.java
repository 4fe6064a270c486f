package dev.millrace.databases;

import dev.millrace.api.page.ColumnType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** What the dialects of the jdbc input and output share: they rely on nothing that a driver may do differently. */
abstract class JdbcDialect extends Dialect {
    JdbcDialect(String quote) {
        super(quote);
    }

    @Override
    String storedName(String identifier) {
        return identifier;
    }

    /** The database's own error names such a column well enough. */
    @Override
    List<String> computedColumns(Session session, String name) {
        return List.of();
    }

    /** There are no advisory locks. The receipt's primary key keeps two commits of the same rows from both succeeding. */
    @Override
    void lock(Session session, String key) {}

    @Override
    void isolate(Session session, Isolation level) throws SQLException {
        level.applyTo(session.connection());
    }

    /** Some drivers commit when they are closed, and others refuse to close in a transaction. */
    @Override
    void close(Connection connection) throws SQLException {
        try (connection) {
            if (!connection.isClosed() && hasTransactions()) {
                connection.rollback();
            }
        }
    }

    /** Many drivers do nothing when they are told to abort. */
    @Override
    void abort(Connection connection) throws SQLException {
        close(connection);
    }

    @Override
    void createStaging(Session session, String staging, String columns, Optional<String> model, boolean numbered)
            throws SQLException {
        String origin = Staging.ORIGIN + " " + typeOf(ColumnType.LONG, false);
        if (model.isPresent()) {
            session.execute(
                    "CREATE TABLE " + staging + " AS SELECT " + columns + " FROM " + model.get() + " t WHERE 1 = 0");
            session.execute("ALTER TABLE " + staging + " ADD " + origin);
        } else {
            session.execute("CREATE TABLE " + staging + " (" + columns + ", " + origin + ")");
        }
    }
}
