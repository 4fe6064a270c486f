package dev.millrace.records.xlsx;

import dev.millrace.api.page.LogicalType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import org.jspecify.annotations.Nullable;

/**
 * A cell that is not empty.
 *
 * @param text the value: a number without an exponent, a time as {@code 2024-01-31 09:30:00}, or what is wrong with the cell
 * @param time set for a date, with or without a time of day
 */
public record SheetCell(Kind kind, String text, @Nullable LocalDateTime time) {
    /** What a cell holds. */
    public enum Kind {
        TEXT,
        NUMBER,
        BOOLEAN,
        DATE,
        DATE_TIME,
        TIME,
        /** An error such as {@code #N/A}, or a date that does not exist. */
        ERROR,
        /** A formula whose result is not stored, since the program that wrote the file does not calculate. */
        UNCALCULATED
    }

    private static final int MAX_NUMBER_LENGTH = 400;

    SheetCell(Kind kind, String text) {
        this(kind, text, null);
    }

    static SheetCell of(LocalDateTime time, boolean showsClock) {
        return showsClock || !time.toLocalTime().equals(LocalTime.MIDNIGHT)
                ? new SheetCell(
                        Kind.DATE_TIME,
                        time.toLocalDate() + " " + of(time.toLocalTime()).text(),
                        time)
                : new SheetCell(Kind.DATE, time.toLocalDate().toString(), time);
    }

    static SheetCell of(LocalTime time) {
        return new SheetCell(Kind.TIME, DateTimeFormatter.ISO_LOCAL_TIME.format(time));
    }

    /** A whole number keeps every digit. Any other stands for a double, which Excel writes as 1.1000000000000001. */
    static SheetCell ofNumber(String stored) {
        double value = Double.parseDouble(stored);
        if (!Double.isFinite(value) || stored.length() > MAX_NUMBER_LENGTH) {
            return new SheetCell(Kind.ERROR, "#NUM!");
        }
        BigDecimal exact = value == 0 ? BigDecimal.ZERO : new BigDecimal(stored).stripTrailingZeros();
        if (exact.scale() > 0 && exact.precision() > LogicalType.Decimal.DOUBLE_DIGITS) {
            exact = BigDecimal.valueOf(value).stripTrailingZeros();
        }
        return new SheetCell(Kind.NUMBER, exact.toPlainString());
    }

    /** Reads a time in ISO 8601, which some programs store in place of a number of days. */
    static SheetCell ofIsoTime(String stored) {
        if (stored.matches("T?\\d\\d:.*")) {
            return of(LocalTime.parse(stored.replace("T", ""), DateTimeFormatter.ISO_TIME));
        }
        return stored.contains("T")
                ? of(LocalDateTime.parse(stored, DateTimeFormatter.ISO_DATE_TIME), false)
                : of(LocalDate.parse(stored).atStartOfDay(), false);
    }
}
