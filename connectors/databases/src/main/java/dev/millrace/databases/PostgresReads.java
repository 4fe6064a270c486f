package dev.millrace.databases;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's text for a value is always exact, and that of an instant has its offset. */
final class PostgresReads implements ReadDialect {
    @Override
    public @Nullable Instant readInstant(ResultSet rows, int column, int exact) throws SQLException {
        OffsetDateTime time = rows.getObject(column, OffsetDateTime.class);
        if (OffsetDateTime.MAX.equals(time) || OffsetDateTime.MIN.equals(time)) {
            throw new DateTimeException("the time is infinite");
        }
        return time == null ? null : time.toInstant();
    }

    @Override
    public Object instantParameter(Instant time) {
        return time.atOffset(ZoneOffset.UTC);
    }

    @Override
    public int untypedString() {
        return Types.OTHER;
    }
}
