package dev.millrace.databases;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import org.jspecify.annotations.Nullable;

/** A point in a transaction to return to. In a database without savepoints it does nothing. */
record Savepoint(Connection connection, java.sql.@Nullable Savepoint point) {
    static Savepoint set(Session session, String name) throws SQLException {
        Connection connection = session.connection();
        boolean isPossible =
                session.dialect().hasTransactions() && connection.getMetaData().supportsSavepoints();
        return new Savepoint(connection, isPossible ? connection.setSavepoint(name) : null);
    }

    /** Undoes what followed the savepoint, and returns false if the database cannot. */
    boolean rollBack() throws SQLException {
        if (point != null) {
            connection.rollback(point);
        }
        return point != null;
    }

    void release() throws SQLException {
        try {
            if (point != null) {
                connection.releaseSavepoint(point);
            }
        } catch (SQLFeatureNotSupportedException e) {
            // Such a database releases its savepoints with the transaction.
        }
    }
}
