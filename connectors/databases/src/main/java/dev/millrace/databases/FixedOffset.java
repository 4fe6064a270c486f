package dev.millrace.databases;

import java.sql.SQLException;
import java.time.ZoneOffset;

/**
 * Moves a MySQL session between its zone and the offset that this zone has now.
 *
 * <p>MySQL sends, takes and even copies a TIMESTAMP as a local time in the session's zone. Where clocks go back, two
 * instants share a local time. At a fixed offset each has its own, and {@code CURRENT_TIMESTAMP} still gives the zone's
 * time of day. So a session is at a fixed offset, except while the server interprets local times that the user wrote.
 * Meanwhile a variable of the session keeps the zone.
 */
final class FixedOffset {
    private FixedOffset() {}

    /** Fixes the offset, unless it is fixed already, and gives it. */
    static ZoneOffset enter(Session session) throws SQLException {
        ZoneOffset offset = ZoneOffset.ofTotalSeconds(
                (int) session.queryLong("SELECT TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), NOW())"));
        session.execute(
                "SET @millrace_zone = COALESCE(@millrace_zone, @@time_zone), time_zone = '" + name(offset) + "'");
        return offset;
    }

    /** Returns to the session's zone, unless it is in it already. */
    static void leave(Session session) throws SQLException {
        session.execute("SET time_zone = COALESCE(@millrace_zone, @@time_zone), @millrace_zone = NULL");
    }

    /** An offset as MySQL spells it. */
    static String name(ZoneOffset offset) {
        return offset.equals(ZoneOffset.UTC) ? "+00:00" : offset.getId();
    }
}
