package dev.millrace.databases;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneOffset;

/**
 * Keeps a MySQL session at the offset that its zone has now, until it is closed.
 *
 * <p>MySQL sends and takes a TIMESTAMP as a local time in the session's zone. Where clocks go back, two instants share a
 * local time. At a fixed offset each has its own, and {@code CURRENT_TIMESTAMP} still gives the server's time of day.
 *
 * @param zone the session's zone, which closing restores
 */
record FixedOffset(Connection connection, String zone, ZoneOffset offset) implements AutoCloseable {
    static FixedOffset enter(Connection connection) throws SQLException {
        FixedOffset fixed;
        try (Statement statement = connection.createStatement();
                ResultSet row =
                        statement.executeQuery("SELECT @@time_zone, TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), NOW())")) {
            row.next();
            fixed = new FixedOffset(connection, row.getString(1), ZoneOffset.ofTotalSeconds(row.getInt(2)));
        }
        setZone(connection, name(fixed.offset));
        return fixed;
    }

    /** An offset as MySQL spells it. */
    static String name(ZoneOffset offset) {
        return offset.equals(ZoneOffset.UTC) ? "+00:00" : offset.getId();
    }

    static void setZone(Connection connection, String zone) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement("SET time_zone = ?")) {
            statement.setString(1, zone);
            statement.execute();
        }
    }

    @Override
    public void close() throws SQLException {
        setZone(connection, zone);
    }
}
