package dev.millrace.databases;

import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Page;
import java.math.BigInteger;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the rows of one page as the parameters of a MySQL INSERT. Execute the statement before closing the encoder:
 * while it is open, the session may have left its {@link FixedOffset}.
 */
final class MySqlParameters implements Parameters {
    /** Bits as MySQL gives them, {@code b'101'}, or as PostgreSQL does, {@code 101}. */
    private static final Pattern BITS = Pattern.compile("b'([01]*)'|([01]+)");

    private static final int LAST_YEAR = 9999;

    private final Parameters values;
    private final Session session;

    /** The session's offset, in which instants are sent. Null if the page has none. */
    private final @Nullable ZoneOffset offset;

    private final boolean leftFixedOffset;

    MySqlParameters(Session session, List<TargetColumn> columns, Page page) throws SQLException {
        this.session = session;
        values = Parameters.of(
                columns,
                page,
                (insert, column, cells, row) -> insert.setObject(column + 1, convert(cells, row, columns.get(column))));
        List<ColumnType> types = IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).kind() == TargetColumn.Kind.INSTANT)
                .mapToObj(i -> page.column(i).type())
                .toList();
        offset = types.contains(ColumnType.TIMESTAMP) ? FixedOffset.enter(session) : null;
        // A string for a TIMESTAMP column is a local time, which the server must place in its real zone.
        leftFixedOffset = offset == null && !types.isEmpty();
        if (leftFixedOffset) {
            FixedOffset.leave(session);
        }
    }

    @Override
    public void bind(PreparedStatement insert, int row) throws SQLException, BadDataException {
        values.bind(insert, row);
    }

    private @Nullable Object convert(Cells cells, int row, TargetColumn column) {
        Object value = cells.get(row);
        if (value == null) {
            return null;
        }
        if (value instanceof Instant) {
            return time(cells, row, column);
        }
        if (value instanceof Double real) {
            if (!Double.isFinite(real) || (column.kind() == TargetColumn.Kind.WHOLE && real % 1 != 0)) {
                throw BadValue.of(real, "does not fit the column " + column.name());
            }
            if (column.kind() == TargetColumn.Kind.TEXT
                    && column.field().logicalType() instanceof LogicalType.Decimal decimal) {
                return decimal.text(real);
            }
        }
        if (value instanceof String text) {
            if (column.kind() == TargetColumn.Kind.BITS) {
                return bits(text);
            }
            if (column.kind() == TargetColumn.Kind.BINARY) {
                return Parameters.bytesOrText(text);
            }
        }
        return column.kind() == TargetColumn.Kind.TEXT ? value.toString() : value;
    }

    private Object time(Cells cells, int row, TargetColumn column) {
        if (column.kind() == TargetColumn.Kind.TEXT) {
            return column.text(cells, row);
        }
        Instant time = column.instant(cells, row);
        if (column.kind() == TargetColumn.Kind.WHOLE) {
            return time.getEpochSecond();
        }
        LocalDateTime local = LocalDateTime.ofInstant(
                time.truncatedTo(ChronoUnit.MICROS),
                offset != null && column.kind() == TargetColumn.Kind.INSTANT
                        ? offset
                        : column.times().zone());
        if (local.getYear() < 1 || local.getYear() > LAST_YEAR) {
            throw BadValue.of(local, "is outside the years 1 to 9999, which MySQL can store");
        }
        return column.kind() == TargetColumn.Kind.DATE ? local.toLocalDate() : local;
    }

    /** Given a string, the server would store the bits of its characters. */
    private static byte[] bits(String text) {
        Matcher bits = BITS.matcher(text);
        if (!bits.matches()) {
            throw BadValue.of(text, "is not a bit string such as b'101'; load a number as a long");
        }
        return new BigInteger("0" + (bits.group(1) != null ? bits.group(1) : text), 2).toByteArray();
    }

    @Override
    public void close() throws SQLException {
        if (leftFixedOffset) {
            FixedOffset.enter(session);
        }
    }
}
