package dev.millrace.records.typed;

import dev.millrace.api.page.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Converts Parquet's types to column types, and its values to those that {@link TypedValues} takes. */
final class ParquetValues {
    private static final long JULIAN_DAY_OF_1970 = 2_440_588;

    private ParquetValues() {}

    static ColumnType columnType(Type type) {
        LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
        if (!type.isPrimitive()
                || type.isRepetition(Type.Repetition.REPEATED)
                || logical instanceof JsonLogicalTypeAnnotation) {
            return ColumnType.JSON;
        }
        if (logical instanceof TimestampLogicalTypeAnnotation || logical instanceof DateLogicalTypeAnnotation) {
            return ColumnType.TIMESTAMP;
        }
        if (logical instanceof Float16LogicalTypeAnnotation) {
            return ColumnType.DOUBLE;
        }
        if (logical instanceof DecimalLogicalTypeAnnotation
                || logical instanceof TimeLogicalTypeAnnotation
                || LogicalTypeAnnotation.intType(Long.SIZE, false).equals(logical)) {
            return ColumnType.STRING;
        }
        return switch (type.asPrimitiveType().getPrimitiveTypeName()) {
            case BOOLEAN -> ColumnType.BOOLEAN;
            case INT32, INT64 -> ColumnType.LONG;
            case FLOAT, DOUBLE -> ColumnType.DOUBLE;
            case INT96 -> ColumnType.TIMESTAMP;
            case BINARY, FIXED_LEN_BYTE_ARRAY -> ColumnType.STRING;
        };
    }

    static @Nullable Object of(Group group, int field) {
        int count = group.getFieldRepetitionCount(field);
        if (group.getType().getType(field).isRepetition(Type.Repetition.REPEATED)) {
            return IntStream.range(0, count)
                    .mapToObj(index -> valueAt(group, field, index))
                    .toList();
        }
        return count == 0 ? null : valueAt(group, field, 0);
    }

    private static Object valueAt(Group group, int field, int index) {
        Type type = group.getType().getType(field);
        if (!type.isPrimitive()) {
            return nested(group.getGroup(field, index));
        }
        LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
        return switch (type.asPrimitiveType().getPrimitiveTypeName()) {
            case BOOLEAN -> group.getBoolean(field, index);
            case INT32 ->
                integer(
                        logical,
                        isUnsigned(logical)
                                ? Integer.toUnsignedLong(group.getInteger(field, index))
                                : group.getInteger(field, index));
            case INT64 -> integer(logical, group.getLong(field, index));
            case FLOAT -> TypedValues.widen(group.getFloat(field, index));
            case DOUBLE -> group.getDouble(field, index);
            case INT96 -> {
                NanoTime time = NanoTime.fromBinary(group.getInt96(field, index));
                yield Instant.EPOCH
                        .plus(Duration.ofDays(time.getJulianDay() - JULIAN_DAY_OF_1970))
                        .plusNanos(time.getTimeOfDayNanos());
            }
            case BINARY, FIXED_LEN_BYTE_ARRAY ->
                bytes(logical, group.getBinary(field, index).getBytes());
        };
    }

    private static boolean isUnsigned(@Nullable LogicalTypeAnnotation logical) {
        return logical instanceof IntLogicalTypeAnnotation integer && !integer.isSigned();
    }

    private static Object integer(@Nullable LogicalTypeAnnotation logical, long value) {
        if (logical instanceof TimestampLogicalTypeAnnotation stamp) {
            Instant time = TimeUnits.valueOf(stamp.getUnit().name()).instant(value);
            return stamp.isAdjustedToUTC() ? time : TypedValues.local(time);
        }
        if (logical instanceof TimeLogicalTypeAnnotation time) {
            return TypedValues.local(TimeUnits.valueOf(time.getUnit().name()).instant(value))
                    .toLocalTime();
        }
        if (logical instanceof DateLogicalTypeAnnotation) {
            return LocalDate.ofEpochDay(value);
        }
        if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
            return BigDecimal.valueOf(value, decimal.getScale());
        }
        return value < 0 && isUnsigned(logical) ? new BigDecimal(Long.toUnsignedString(value)) : (Object) value;
    }

    private static Object bytes(@Nullable LogicalTypeAnnotation logical, byte[] bytes) {
        if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
            return new BigDecimal(new BigInteger(bytes), decimal.getScale());
        }
        if (logical instanceof Float16LogicalTypeAnnotation) {
            return halfFloat(
                    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getShort());
        }
        if (logical instanceof UUIDLogicalTypeAnnotation) {
            ByteBuffer halves = ByteBuffer.wrap(bytes);
            return new UUID(halves.getLong(), halves.getLong());
        }
        return TypedValues.text(bytes);
    }

    /** Decodes IEEE 754's binary16: a sign, five bits of exponent and ten of fraction. A double holds it exactly. */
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

    private static Object nested(Group group) {
        GroupType type = group.getType();
        LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
        if (logical instanceof ListLogicalTypeAnnotation) {
            return items(group);
        }
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        if (logical instanceof MapLogicalTypeAnnotation || logical instanceof MapKeyValueTypeAnnotation) {
            for (int index = 0; index < group.getFieldRepetitionCount(0); index++) {
                Group entry = group.getGroup(0, index);
                members.put(String.valueOf(of(entry, 0)), entry.getType().getFieldCount() > 1 ? of(entry, 1) : null);
            }
        } else {
            for (int field = 0; field < type.getFieldCount(); field++) {
                members.put(type.getFieldName(field), of(group, field));
            }
        }
        return members;
    }

    /** A list wraps each item in a group of one field. Older writers did not; the specification recognizes them by name. */
    private static List<@Nullable Object> items(Group list) {
        Type repeated = list.getType().getType(0);
        boolean wrapped = !repeated.isPrimitive()
                && repeated.asGroupType().getFieldCount() == 1
                && !repeated.getName().equals("array")
                && !repeated.getName().equals(list.getType().getName() + "_tuple");
        List<@Nullable Object> items = new ArrayList<>();
        for (int index = 0; index < list.getFieldRepetitionCount(0); index++) {
            items.add(wrapped ? of(list.getGroup(0, index), 0) : valueAt(list, 0, index));
        }
        return items;
    }
}
