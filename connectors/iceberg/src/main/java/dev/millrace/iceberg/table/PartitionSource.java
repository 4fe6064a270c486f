package dev.millrace.iceberg.table;

import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.Page;
import dev.millrace.records.typed.Scalar;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.BucketUtil;
import org.jspecify.annotations.Nullable;

/** The column from which one field of a partition is computed. Several threads may use it at once. */
final class PartitionSource {
    private static final long MICROS_PER_HOUR = 3_600_000_000L;
    private static final Pattern BUCKET = Pattern.compile("bucket\\[(\\d+)]");

    private final int column;
    private final Scalar scalar;
    private final Function<Object, ?> transform;

    /** Maps a stored number to one that is the same for many values of a partition, and for none of another. */
    private final LongUnaryOperator coarsen;

    @SuppressWarnings("unchecked") // Iceberg's transforms take the values that its files hold.
    PartitionSource(PartitionField field, Type type, int column, Scalar scalar) {
        this.column = column;
        this.scalar = scalar;
        transform = (Function<Object, ?>) field.transform().bind(type);
        String name = field.transform().toString();
        Matcher bucket = BUCKET.matcher(name);
        if (bucket.matches() && scalar.kind() != Scalar.Kind.DECIMAL) {
            int count = Integer.parseInt(bucket.group(1));
            coarsen = value -> (BucketUtil.hash(value) & Integer.MAX_VALUE) % count;
        } else if (scalar.kind() == Scalar.Kind.TIMESTAMP && !field.transform().isIdentity()) {
            coarsen = value -> Math.floorDiv(value, MICROS_PER_HOUR);
        } else {
            coarsen = value -> value;
        }
    }

    /** Returns the index of the column if it holds timestamps. */
    OptionalInt timeColumn() {
        return scalar.kind() == Scalar.Kind.TIMESTAMP ? OptionalInt.of(column) : OptionalInt.empty();
    }

    /** Appends bytes that are the same for two rows only if this field is. */
    void appendKey(Page page, int row, Bytes key) {
        Cells cells = page.column(column);
        if (cells.isNull(row)) {
            key.write(0);
            return;
        }
        int start = key.size();
        if (scalar.kind().isBytes()) {
            scalar.toBytes(cells, row, key);
        }
        long number = scalar.kind().isBytes() ? key.size() - start : coarsen.applyAsLong(scalar.toNumber(cells, row));
        // The length follows the bytes, and a last byte tells a value from a null. So a key can be read backwards in
        // only one way.
        int at = key.extend(Long.BYTES + 1);
        ByteBuffer.wrap(key.data()).putLong(at, number).put(at + Long.BYTES, (byte) 1);
    }

    /** Returns the field's value for a row. */
    @Nullable
    Object valueOf(Page page, int row) {
        Cells cells = page.column(column);
        return cells.isNull(row) ? null : transform.apply(stored(cells, row));
    }

    private Object stored(Cells cells, int row) {
        if (scalar.kind().isBytes()) {
            Bytes bytes = new Bytes(0);
            scalar.toBytes(cells, row, bytes);
            return switch (scalar.kind()) {
                case BINARY -> ByteBuffer.wrap(bytes.toArray());
                case WIDE_DECIMAL ->
                    new BigDecimal(
                            new BigInteger(bytes.toArray()), scalar.decimal().scale());
                default -> bytes.toString();
            };
        }
        long number = scalar.toNumber(cells, row);
        return switch (scalar.kind()) {
            case BOOLEAN -> (Object) (number != 0);
            case INT, DATE -> (Object) (int) number;
            case FLOAT -> (Object) Float.intBitsToFloat((int) number);
            case DOUBLE -> (Object) Double.longBitsToDouble(number);
            case DECIMAL -> BigDecimal.valueOf(number, scalar.decimal().scale());
            default -> (Object) number;
        };
    }
}
