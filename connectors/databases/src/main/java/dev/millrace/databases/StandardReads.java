package dev.millrace.databases;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Reads from a database whose text for a value is exact, and whose driver gives an instant with its offset. */
class StandardReads implements ReadDialect {
    private final int untypedString;

    StandardReads(int untypedString) {
        this.untypedString = untypedString;
    }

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
        return untypedString;
    }
}
