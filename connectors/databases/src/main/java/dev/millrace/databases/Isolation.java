package dev.millrace.databases;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.Locale;

/** The isolation levels of SQL. */
enum Isolation {
    READ_UNCOMMITTED(Connection.TRANSACTION_READ_UNCOMMITTED),
    READ_COMMITTED(Connection.TRANSACTION_READ_COMMITTED),
    REPEATABLE_READ(Connection.TRANSACTION_REPEATABLE_READ),
    SERIALIZABLE(Connection.TRANSACTION_SERIALIZABLE);

    private final int code;

    Isolation(int code) {
        this.code = code;
    }

    /** Gives a connection this level, or else the next stricter one that the database has. */
    void applyTo(Connection connection) throws SQLException {
        for (Isolation level : EnumSet.range(this, SERIALIZABLE)) {
            if (connection.getMetaData().supportsTransactionIsolationLevel(level.code)) {
                connection.setTransactionIsolation(level.code);
                return;
            }
        }
        throw new SQLException("the isolation " + this + " is needed, and the driver does not offer it");
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
