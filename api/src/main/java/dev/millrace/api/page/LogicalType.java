package dev.millrace.api.page;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The exact type of a column, where its {@link ColumnType} does not say all. The column type fixes how the cells hold the
 * values, and is all that filters and plugins need. Outputs use the logical type to store a value as its source did.
 *
 * <p>A list, a map or a struct is held as JSON. In it a decimal is a number, a map's key is a string, and the other types that
 * JSON lacks are strings too: ISO 8601 for dates and times, and {@link Binary}'s text for bytes.
 */
public sealed interface LogicalType {
    /** Returns the column type whose cells hold the values. */
    ColumnType heldAs();

    /** A whole number of 32 bits. */
    record Int32() implements LogicalType {
        @Override
        public ColumnType heldAs() {
            return ColumnType.LONG;
        }

        @Override
        public String toString() {
            return "int";
        }
    }

    /** A number of single precision, held as the double with the same decimal digits: 0.1, and not 0.10000000149. */
    record Float32() implements LogicalType {
        @Override
        public ColumnType heldAs() {
            return ColumnType.DOUBLE;
        }

        @Override
        public String toString() {
            return "float";
        }
    }

    /**
     * An exact number. It is held as a double or a long if that keeps all its digits, and otherwise as text.
     *
     * @param precision the number of digits, or 0 if the source sets no limit
     * @param scale how many of them follow the point
     */
    record Decimal(int precision, int scale) implements LogicalType {
        /** A double keeps any decimal number of this many digits. */
        public static final int DOUBLE_DIGITS = 15;

        /** A long keeps any whole number of this many digits. */
        public static final int LONG_DIGITS = 18;

        /** The widest decimal that query engines read. */
        public static final int MAX_PRECISION = 38;

        @Override
        public ColumnType heldAs() {
            if (precision == 0 || precision > LONG_DIGITS) {
                return ColumnType.STRING;
            }
            return precision <= DOUBLE_DIGITS ? ColumnType.DOUBLE : scale == 0 ? ColumnType.LONG : ColumnType.STRING;
        }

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

        @Override
        public String toString() {
            return precision == 0 ? "decimal" : "decimal(" + precision + "," + scale + ")";
        }
    }

    /** Bytes, held as the text {@code \x} and two hexadecimal digits for each. */
    record Binary() implements LogicalType {
        @Override
        public ColumnType heldAs() {
            return ColumnType.STRING;
        }

        @Override
        public String toString() {
            return "binary";
        }
    }

    /**
     * A time of day, held as text such as {@code 07:08:09.500}.
     *
     * @param precision the number of digits after the seconds
     */
    record Time(int precision) implements LogicalType {
        @Override
        public ColumnType heldAs() {
            return ColumnType.STRING;
        }

        @Override
        public String toString() {
            return "time";
        }
    }

    /** An instant with a known number of digits after the seconds. */
    record Timestamp(int precision) implements LogicalType {
        @Override
        public ColumnType heldAs() {
            return ColumnType.TIMESTAMP;
        }

        @Override
        public String toString() {
            return "timestamp";
        }
    }

    /** A reading of a calendar or a clock that names no zone. It is held as the instant at which {@link #zone} shows it. */
    sealed interface Zoneless extends LogicalType {
        /**
         * Returns the zone in which a database input has placed the values, or null for any other source. Embulk knows such
         * a column only as a timestamp, so text outputs write it as one.
         */
        @Nullable
        ZoneId placedIn();

        default ZoneId zone() {
            return Objects.requireNonNullElse(placedIn(), ZoneOffset.UTC);
        }

        @Override
        default ColumnType heldAs() {
            return ColumnType.TIMESTAMP;
        }

        /** Converts the epoch second of a cell to the one at which UTC shows the same date and time. */
        default long localSeconds(long seconds) {
            ZoneId zone = placedIn();
            return zone == null
                    ? seconds
                    : seconds
                            + zone.getRules()
                                    .getOffset(Instant.ofEpochSecond(seconds))
                                    .getTotalSeconds();
        }

        /** Converts the epoch second of a cell to the one that an output in another zone must write. */
        long secondsIn(ZoneId other, long seconds);
    }

    /** A day, held as its start. */
    record Date(@Nullable ZoneId placedIn) implements Zoneless {
        /** A time that is not the start of a day did not come from the source, and stays as it is. */
        @Override
        public long secondsIn(ZoneId other, long seconds) {
            if (other.equals(zone())) {
                return seconds;
            }
            LocalDate day = LocalDate.ofInstant(Instant.ofEpochSecond(seconds), zone());
            return day.atStartOfDay(zone()).toEpochSecond() == seconds
                    ? day.atStartOfDay(other).toEpochSecond()
                    : seconds;
        }

        @Override
        public String toString() {
            return "date";
        }
    }

    /** A date with a time of day, which has that many digits after the seconds. */
    record LocalTimestamp(int precision, @Nullable ZoneId placedIn) implements Zoneless {
        /** A value that has been placed in a zone keeps its instant, and any other keeps its date and time. */
        @Override
        public long secondsIn(ZoneId other, long seconds) {
            return placedIn != null || other.equals(ZoneOffset.UTC)
                    ? seconds
                    : LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC)
                            .atZone(other)
                            .toEpochSecond();
        }

        @Override
        public String toString() {
            return "local_timestamp";
        }
    }

    /** A type whose values contain others. Any of those may be null, except for the key of a map. */
    sealed interface Nested extends LogicalType {
        /** Returns a list's element, a map's key and value, or a struct's members. */
        List<Field> children();

        @Override
        default ColumnType heldAs() {
            return ColumnType.JSON;
        }
    }

    /** A list. A PostgreSQL input gives it in a string column and in the server's notation, <code>{1,2}</code>, as Embulk does. */
    record ListOf(Field element) implements Nested {
        @Override
        public List<Field> children() {
            return List.of(element);
        }

        @Override
        public String toString() {
            return "list<" + element.typeName() + ">";
        }
    }

    /** A map, whose key is not nested. */
    record MapOf(Field key, Field value) implements Nested {
        @Override
        public List<Field> children() {
            return List.of(key, value);
        }

        @Override
        public String toString() {
            return "map<" + key.typeName() + "," + value.typeName() + ">";
        }
    }

    /** A record with at least one member. */
    record Struct(List<Field> children) implements Nested {
        @Override
        public String toString() {
            return children.stream()
                    .map(member -> member.name() + ":" + member.typeName())
                    .collect(Collectors.joining(",", "struct<", ">"));
        }
    }
}
