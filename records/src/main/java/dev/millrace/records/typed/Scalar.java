package dev.millrace.records.typed;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.json.Json;
import dev.millrace.records.text.Decimals;
import dev.millrace.records.text.Hex;
import dev.millrace.records.text.Numbers;
import dev.millrace.records.text.Utf8;
import dev.millrace.records.time.TimesOfDay;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.UUID;

/**
 * How a Parquet or Avro file stores a value that is not nested, and the conversions between that and a cell. The stored value is
 * a number, which for floating point is its bits, or some bytes. A conversion throws {@link BadValue} if the value does not fit.
 *
 * @param field the column of the cells
 * @param unit matters only for times
 */
public record Scalar(Kind kind, Field field, TimeUnits unit) {
    /** The size of {@link Kind#INT96}. */
    public static final int INT96_BYTES = 12;

    private static final long JULIAN_DAY_OF_1970 = 2_440_588;

    /** The stored forms. Those from {@link #STRING} on are bytes. */
    public enum Kind {
        BOOLEAN,
        INT,
        LONG,
        /** Is only read. */
        UNSIGNED_INT,
        /** Is only read. */
        UNSIGNED_LONG,
        FLOAT,
        DOUBLE,
        /** Days since 1970. */
        DATE,
        /** Units since midnight. */
        TIME,
        /** Units since 1970. */
        TIMESTAMP,
        /** The unscaled value, of at most 18 digits. */
        DECIMAL,
        STRING,
        JSON,
        BINARY,
        /** The unscaled value in two's complement, with the highest byte first. */
        WIDE_DECIMAL,
        /** Impala's timestamp: the nanoseconds of the day in 64 bits and the Julian day in 32, both little-endian. */
        INT96,
        /** IEEE 754's binary16, which is only read. */
        HALF_FLOAT,
        /** Is only read. */
        UUID;

        public boolean isBytes() {
            return compareTo(STRING) >= 0;
        }
    }

    public Scalar(Kind kind, Field field) {
        this(kind, field, TimeUnits.MICROS);
    }

    /** Returns a timestamp that a file counts in that unit. */
    public static Scalar timestamp(String name, TimeUnits unit, boolean isLocal) {
        LogicalType type = isLocal
                ? new LogicalType.LocalTimestamp(unit.precision(), null)
                : new LogicalType.Timestamp(unit.precision());
        return new Scalar(
                Kind.TIMESTAMP,
                !isLocal && unit == TimeUnits.MICROS ? new Field(name, ColumnType.TIMESTAMP) : new Field(name, type),
                unit);
    }

    /** Returns bytes that a file holds as they are. */
    public static Scalar bytes(String name, boolean isText) {
        return isText
                ? new Scalar(Kind.STRING, new Field(name, ColumnType.STRING))
                : new Scalar(Kind.BINARY, new Field(name, new LogicalType.Binary()));
    }

    /** Whether a cell's text is the stored value as it stands. */
    public boolean isText() {
        return kind == Kind.STRING || kind == Kind.JSON;
    }

    /** Whether a cell's word is the stored number, or points to the stored bytes. */
    public boolean isVerbatim() {
        return isText() || kind == Kind.LONG || kind == Kind.DOUBLE || kind == Kind.BOOLEAN;
    }

    public LogicalType.Decimal decimal() {
        return (LogicalType.Decimal) requireNonNull(field.logicalType());
    }

    /** Returns the number of bytes in which a wide decimal of this precision is written. */
    public int decimalBytes() {
        return BigInteger.TEN.pow(decimal().precision()).bitLength() / Byte.SIZE + 1;
    }

    /** Converts a cell that is not null to a stored number. Digits of a timestamp that are finer than the unit are cut. */
    public long toNumber(Cells cells, int row) {
        return switch (kind) {
            case INT -> Numbers.toInt(cells.getLong(row));
            case FLOAT -> Float.floatToIntBits(Numbers.narrow(cells.getDouble(row)));
            case DATE -> toDay(cells, row);
            case TIME -> toTime(cells, row);
            case TIMESTAMP -> toTimestamp(cells, row);
            case DECIMAL -> Decimals.unscaledLong(decimal(), cells, row);
            default -> cells.getLong(row);
        };
    }

    private long seconds(Cells cells, int row) {
        return field.logicalType() instanceof LogicalType.Zoneless zoneless
                ? zoneless.localSeconds(cells.getLong(row))
                : cells.getLong(row);
    }

    private long toDay(Cells cells, int row) {
        return Numbers.toInt(Math.floorDiv(seconds(cells, row), TimesOfDay.SECONDS_PER_DAY));
    }

    private long toTime(Cells cells, int row) {
        long nanos = TimesOfDay.parse(cells.data(), cells.start(row), cells.start(row) + cells.length(row));
        if (nanos % unit.nanos() != 0) {
            throw BadValue.of(
                    requireNonNull(cells.get(row)), "is finer than " + unit + "; load the column as a string");
        }
        return nanos / unit.nanos();
    }

    private long toTimestamp(Cells cells, int row) {
        long seconds = seconds(cells, row);
        long count = seconds * unit.perSecond() + cells.nanos(row) / (int) unit.nanos();
        // The count has overflowed if its sign is not that of the whole product.
        if (Math.multiplyHigh(seconds, unit.perSecond()) != count >> (Long.SIZE - 1)) {
            throw BadValue.of(requireNonNull(cells.get(row)), "is too far from 1970 for " + unit);
        }
        return count;
    }

    /** Converts a cell that is not null to stored bytes, and appends them. */
    public void toBytes(Cells cells, int row, Bytes out) {
        switch (kind) {
            case BINARY -> Hex.decode(cells.data(), cells.start(row), cells.start(row) + cells.length(row), out);
            case WIDE_DECIMAL ->
                out.write(Decimals.unscaled(decimal(), cells, row).toByteArray());
            case INT96 -> {
                long seconds = seconds(cells, row);
                int at = out.extend(INT96_BYTES);
                ByteBuffer.wrap(out.data(), at, INT96_BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(Math.floorMod(seconds, TimesOfDay.SECONDS_PER_DAY) * TimesOfDay.NANOS_PER_SECOND
                                + cells.nanos(row))
                        .putInt(Numbers.toInt(Math.floorDiv(seconds, TimesOfDay.SECONDS_PER_DAY) + JULIAN_DAY_OF_1970));
            }
            default -> out.write(cells.data(), cells.start(row), cells.length(row));
        }
    }

    /** Sets a cell from a stored number. One of 32 bits must have its sign extended. */
    public void fromNumber(long stored, Cells cells, int row) {
        switch (kind) {
            case UNSIGNED_INT -> cells.setLong(row, Integer.toUnsignedLong((int) stored));
            case UNSIGNED_LONG -> cells.set(row, Long.toUnsignedString(stored));
            case FLOAT -> cells.setDouble(row, Numbers.widen(Float.intBitsToFloat((int) stored)));
            case DATE -> cells.setTime(row, stored * TimesOfDay.SECONDS_PER_DAY, 0);
            case TIME ->
                TimesOfDay.set(
                        stored < 0 || stored > TimesOfDay.SECONDS_PER_DAY * unit.perSecond()
                                ? -1
                                : stored * unit.nanos(),
                        cells,
                        row);
            case TIMESTAMP -> {
                // A division by a constant is several times as fast.
                long seconds = unit == TimeUnits.MICROS
                        ? Math.floorDiv(stored, 1_000_000)
                        : Math.floorDiv(stored, unit.perSecond());
                cells.setTime(row, seconds, (int) ((stored - seconds * unit.perSecond()) * unit.nanos()));
            }
            case DECIMAL -> Decimals.set(decimal(), stored, cells, row);
            default -> cells.setLong(row, stored);
        }
    }

    /** Sets a cell from stored bytes. */
    public void fromBytes(byte[] data, int from, int to, Cells cells, int row) {
        if (isText() && !Utf8.isValid(data, from, to)) {
            throw new BadValue("these bytes are not UTF-8 text; give the column the type binary");
        }
        if (kind == Kind.STRING) {
            cells.setText(row, data, from, to);
        } else {
            fromOtherBytes(data, from, to, cells, row);
        }
    }

    private void fromOtherBytes(byte[] data, int from, int to, Cells cells, int row) {
        ByteBuffer bytes = ByteBuffer.wrap(data, from, to - from);
        switch (kind) {
            case JSON -> {
                int start = cells.texts().size();
                Json.compact(data, from, to, cells.texts());
                cells.endText(row, start);
            }
            case WIDE_DECIMAL ->
                Decimals.set(
                        decimal(), from == to ? BigInteger.ZERO : new BigInteger(data, from, to - from), cells, row);
            case INT96 -> {
                long nanos = bytes.order(ByteOrder.LITTLE_ENDIAN).getLong();
                cells.set(
                        row,
                        Instant.ofEpochSecond(
                                (bytes.getInt() - JULIAN_DAY_OF_1970) * TimesOfDay.SECONDS_PER_DAY, nanos));
            }
            case HALF_FLOAT ->
                cells.setDouble(
                        row, halfFloat(bytes.order(ByteOrder.LITTLE_ENDIAN).getShort()));
            case UUID -> cells.set(row, new UUID(bytes.getLong(), bytes.getLong()).toString());
            default -> Hex.set(data, from, to, cells, row);
        }
    }

    /** Decodes a sign, five bits of exponent and ten of fraction. A double holds the value exactly. */
    private static double halfFloat(short bits) {
        int exponent = bits >> 10 & 0x1f;
        int fraction = bits & 0x3ff;
        double size = switch (exponent) {
            case 0 -> Math.scalb((double) fraction, -24);
            case 0x1f -> fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
            default -> Math.scalb((double) (0x400 | fraction), exponent - 25);
        };
        return bits < 0 ? -size : size;
    }
}
