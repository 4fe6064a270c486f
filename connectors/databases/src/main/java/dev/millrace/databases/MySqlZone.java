package dev.millrace.databases;

import dev.millrace.api.config.Settings;
import dev.millrace.records.time.TimeOptions;
import dev.millrace.records.time.Zones;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The time zone of a MySQL session. It is the server's own unless the config sets one. */
final class MySqlZone {
    /** The drivers' names for it among the {@code options}. They are applied here, and not passed to the driver. */
    static final List<String> PROPERTIES = List.of("serverTimezone", "connectionTimeZone", "timezone");

    private static final int UNKNOWN_ZONE = 1298;
    private static final int WEEKS_OF_A_YEAR = 53;

    private MySqlZone() {}

    /** The zone that {@code serverTimezone} or one of its synonyms names. */
    static Optional<ZoneId> declared(Settings options) {
        Map<String, String> properties = options.textMap(Session.PROPERTIES);
        return PROPERTIES.stream()
                .map(properties::get)
                .filter(Objects::nonNull)
                .findFirst()
                .filter(name -> !name.matches("(?i)server|disabled?"))
                .map(name -> name.matches("(?i)local|auto")
                        ? ZoneId.systemDefault()
                        : options.validate(
                                Session.PROPERTIES, () -> Zones.TYPE.parser().apply(name)));
    }

    /**
     * Puts a new session into the config's zone, if it has one. Many servers have no table of zone names. There the session
     * stays in the server's zone if that keeps the same time, and else takes the offset that the config's zone has now.
     */
    static void apply(Session session) throws SQLException {
        Settings options = session.options();
        ZoneId zone = declared(options)
                .orElse(options.isSet(TimeOptions.DEFAULT_ZONE) ? options.get(TimeOptions.DEFAULT_ZONE) : null);
        if (zone == null) {
            return;
        }
        try {
            set(session, zone.normalized() instanceof ZoneOffset offset ? FixedOffset.name(offset) : zone.getId());
        } catch (SQLException e) {
            if (e.getErrorCode() != UNKNOWN_ZONE) {
                throw e;
            }
            if (!keepsTheSameTime(session, zone)) {
                set(session, FixedOffset.name(zone.getRules().getOffset(Instant.now())));
            }
        }
    }

    /** Java allows no quote or backslash in a zone's name. */
    private static void set(Session session, String zone) throws SQLException {
        session.execute("SET time_zone = '" + zone + "'");
    }

    /** Compares the session's local time with the zone's, once for each week of the last year. */
    private static boolean keepsTheSameTime(Session session, ZoneId zone) throws SQLException {
        DateTimeFormatter local =
                DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss").withZone(zone);
        Instant now = Instant.now();
        String same = IntStream.range(0, WEEKS_OF_A_YEAR)
                .mapToObj(week -> now.minus(Duration.ofDays(7L * week)))
                .map(time -> "FROM_UNIXTIME(" + time.getEpochSecond() + ") = '" + local.format(time) + "'")
                .collect(Collectors.joining(" AND "));
        return session.query("SELECT " + same).contains("1");
    }
}
