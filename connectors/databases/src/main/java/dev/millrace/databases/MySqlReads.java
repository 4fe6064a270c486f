package dev.millrace.databases;

import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * MySQL prints a FLOAT with six digits, and a TIMESTAMP as a local time that is ambiguous where clocks go back. So a FLOAT
 * is read as a double, and a TIMESTAMP as epoch seconds unless the session is at a fixed offset.
 *
 * @param offset the session's offset, if it is fixed
 */
record MySqlReads(@Nullable ZoneOffset offset) implements ReadDialect {
    private static final int NANO_DIGITS = 9;
    private static final long QUARTER = Duration.ofDays(91).toSeconds();

    /**
     * Looks at the session's zone, so the user's SQL that may change it must have run.
     *
     * @param needsOffset whether the user's own SQL compares a column with an instant, which is exact only at a fixed offset
     */
    static MySqlReads of(Session session, boolean needsOffset) throws SQLException {
        FixedOffset.leave(session);
        if (needsOffset || hasOneOffset(session)) {

            return new MySqlReads(FixedOffset.enter(session));
        }
        // Under these modes MySQL copies a TIMESTAMP into a subquery's result by way of its local time.
        session.execute("SET sql_mode = "
                + Stream.of(session.query("SELECT @@sql_mode").get(0).split(",", -1))
                        .filter(mode -> !mode.matches("NO_ZERO_(IN_)?DATE|TRADITIONAL"))
                        .collect(Collectors.joining(",", "'", "'")));
        return new MySqlReads(null);
    }

    /** Samples the session's offset four times a year, over all the years that a TIMESTAMP can hold. */
    private static boolean hasOneOffset(Session session) throws SQLException {
        String offsets = LongStream.iterate(QUARTER, second -> second < Integer.MAX_VALUE, second -> second + QUARTER)
                .mapToObj(second -> "TO_SECONDS(FROM_UNIXTIME(" + second + ")) - " + second)
                .collect(Collectors.joining(", "));
        return session.query("SELECT LEAST(" + offsets + ") = GREATEST(" + offsets + ")")
                .contains("1");
    }

    @Override
    public Optional<UnaryOperator<String>> exactValue(SourceColumn.Form form) {
        if (form == SourceColumn.Form.FLOAT) {
            return Optional.of(column -> column + " + 0e0");
        }
        return form == SourceColumn.Form.INSTANT && offset == null
                ? Optional.of(column -> "UNIX_TIMESTAMP(" + column + ")")
                : Optional.empty();
    }

    @Override
    public Optional<UnaryOperator<String>> collationKey() {
        return Optional.of(column -> "WEIGHT_STRING(RTRIM(" + column + "))");
    }

    @Override
    public @Nullable Instant readInstant(ResultSet rows, int column, int exact) throws SQLException {
        LocalDateTime time = rows.getObject(column, LocalDateTime.class);
        if (time == null) {
            return null;
        }
        return offset != null
                ? time.toInstant(offset)
                : Instant.ofEpochSecond(rows.getBigDecimal(exact).longValue(), time.get(ChronoField.NANO_OF_SECOND));
    }

    @Override
    public String compareInstant(String column, String operator) {
        return (offset != null ? column : "UNIX_TIMESTAMP(" + column + ")") + " " + operator + " ?";
    }

    @Override
    public Object instantParameter(Instant time) {
        return offset != null
                ? LocalDateTime.ofInstant(time, offset)
                : BigDecimal.valueOf(time.getEpochSecond()).add(BigDecimal.valueOf(time.getNano(), NANO_DIGITS));
    }

    @Override
    public int untypedString() {
        return Types.VARCHAR;
    }
}
