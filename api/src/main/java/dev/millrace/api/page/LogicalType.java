package dev.millrace.api.page;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;

/**
 * What a column holds, where its source knows more than the {@link ColumnType} says. Filters and plugins work with the
 * column type alone. Outputs use the logical type to write a value as the source had it.
 */
public sealed interface LogicalType {
    /** Parses the result of {@code toString}. */
    static LogicalType parse(String text) {
        String[] words = text.split(" ", -1);
        return switch (words[0]) {
            case "decimal" -> new Decimal(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
            case "date" -> new Date(ZoneId.of(words[1]));
            default -> throw new IllegalArgumentException("there is no logical type named " + words[0]);
        };
    }

    /**
     * An exact number, in a double, long or string column that is wide enough for all its digits.
     *
     * @param precision the number of digits, or 0 if the source sets no limit
     * @param scale how many of them follow the point
     */
    record Decimal(int precision, int scale) implements LogicalType {
        /** A double keeps any decimal number of this many digits. */
        public static final int DOUBLE_DIGITS = 15;

        /** Gives the value without an exponent, and padded to the scale. It is never rounded to the scale. */
        public String text(double value) {
            if (!Double.isFinite(value)) {
                return Double.toString(value);
            }
            // Java 17 sometimes gives more digits than a double needs, as 1.9999999999999998E23 for 2E23.
            BigDecimal exact = BigDecimal.valueOf(value);
            if (exact.precision() > DOUBLE_DIGITS) {
                BigDecimal shorter = exact.round(new MathContext(DOUBLE_DIGITS));
                exact = shorter.doubleValue() == value ? shorter : exact;
            }
            exact = exact.stripTrailingZeros();
            return exact.setScale(Math.max(scale, exact.scale())).toPlainString();
        }

        /** Whether a column of this precision and scale keeps the value as it is. */
        public boolean holds(Object value) {
            try {
                BigDecimal number = new BigDecimal(value.toString());
                return precision == 0 || number.setScale(scale).precision() <= precision;
            } catch (NumberFormatException | ArithmeticException e) {
                return false;
            }
        }

        @Override
        public String toString() {
            return "decimal " + precision + " " + scale;
        }
    }

    /** A day, in a timestamp column that holds the start of that day in the source's zone. */
    record Date(ZoneId zone) implements LogicalType {
        /**
         * Gives the start of the same day in another zone, in epoch seconds. A time that is not the start of a day did not
         * come from the source, and stays as it is.
         */
        public long startIn(ZoneId other, long seconds) {
            if (other.equals(zone)) {
                return seconds;
            }
            LocalDate day = LocalDate.ofInstant(Instant.ofEpochSecond(seconds), zone);
            return day.atStartOfDay(zone).toEpochSecond() == seconds
                    ? day.atStartOfDay(other).toEpochSecond()
                    : seconds;
        }

        @Override
        public String toString() {
            return "date " + zone.getId();
        }
    }
}
