package dev.millrace.databases;

import dev.millrace.records.BadValue;
import dev.millrace.records.Page;
import dev.millrace.records.PageWriter;
import java.sql.PreparedStatement;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Sends each page as one batch of a prepared INSERT. */
record BatchWriter(PreparedStatement insert, List<TargetColumn> columns) implements PageWriter {
    /** Bytes as the inputs give them, and as PostgreSQL takes them. */
    private static final Pattern HEX = Pattern.compile("\\\\x\\p{XDigit}*");

    @Override
    public Step encode(Page page) {
        return () -> Session.attempt(() -> {
            for (int row = 0; row < page.size(); row++) {
                for (int i = 0; i < columns.size(); i++) {
                    insert.setObject(i + 1, convert(page.column(i).get(row), columns.get(i)));
                }
                insert.addBatch();
            }
            return insert.executeBatch();
        });
    }

    private static @Nullable Object convert(@Nullable Object value, TargetColumn column) {
        if (value instanceof Instant time) {
            LocalDateTime local = LocalDateTime.ofInstant(
                    time.truncatedTo(ChronoUnit.MICROS),
                    column.kind() == TargetColumn.Kind.INSTANT
                            ? ZoneOffset.UTC
                            : column.times().zone());
            return switch (column.kind()) {
                case TEXT -> column.times().print(time);
                case WHOLE -> time.getEpochSecond();
                case DATE -> local.toLocalDate();
                default -> local;
            };
        }
        if (value instanceof Double real
                && (!Double.isFinite(real) || (column.kind() == TargetColumn.Kind.WHOLE && real % 1 != 0))) {
            throw BadValue.of(real, "does not fit the column " + column.name());
        }
        if (column.kind() == TargetColumn.Kind.BINARY
                && value instanceof String text
                && text.length() % 2 == 0
                && HEX.matcher(text).matches()) {
            return HexFormat.of().parseHex(text, 2, text.length());
        }
        return value != null && column.kind() == TargetColumn.Kind.TEXT ? value.toString() : value;
    }
}
