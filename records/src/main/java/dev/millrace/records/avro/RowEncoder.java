package dev.millrace.records.avro;

import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Page;
import dev.millrace.records.json.NestedReader;
import dev.millrace.records.text.IsoText;
import dev.millrace.records.typed.Scalar;
import dev.millrace.records.typed.StoredColumn;
import java.math.BigInteger;
import java.util.List;
import org.apache.avro.io.BinaryData;
import org.jspecify.annotations.Nullable;

/** Encodes rows as records of the schema from {@link AvroTypes#record}. Not thread-safe. */
final class RowEncoder {
    private static final int MAX_NUMBER_BYTES = 10;

    /** The encoded indexes of the branches in each union. */
    private static final int NULL = 0;

    private static final int PRESENT = 2;

    private final List<StoredColumn> columns;
    private final Bytes out = new Bytes(0);
    private final Bytes scratch = new Bytes(0);

    RowEncoder(List<StoredColumn> columns) {
        this.columns = columns;
    }

    Bytes encode(Page page) {
        @Nullable NestedReader[] readers = new NestedReader[columns.size()];
        for (int column = 0; column < readers.length; column++) {
            readers[column] =
                    columns.get(column).scalar() == null ? columns.get(column).reader() : null;
        }
        for (int row = 0; row < page.size(); row++) {
            for (int column = 0; column < readers.length; column++) {
                Cells cells = page.column(column);
                NestedReader reader = readers[column];
                if (reader == null || cells.isNull(row)) {
                    write(columns.get(column), cells, row);
                } else {
                    write(columns.get(column), reader, reader.open(cells, row));
                }
            }
            if (row == 0) {
                out.reserve((int) Math.min(1 << 20, (long) out.size() * page.size()));
            }
        }
        return out;
    }

    private void write(StoredColumn column, Cells cells, int row) {
        Scalar scalar = column.scalar();
        if (scalar == null || cells.isNull(row)) {
            out.write(NULL);
            return;
        }
        out.write(PRESENT);
        switch (scalar.kind()) {
            case STRING, JSON -> writeBytes(cells.data(), cells.start(row), cells.length(row));
            case BOOLEAN -> out.write(cells.getBoolean(row) ? 1 : 0);
            case FLOAT -> writeLittleEndian(scalar.toNumber(cells, row), Float.BYTES);
            case DOUBLE -> writeLittleEndian(scalar.toNumber(cells, row), Double.BYTES);
            case DECIMAL -> {
                byte[] unscaled =
                        BigInteger.valueOf(scalar.toNumber(cells, row)).toByteArray();
                writeBytes(unscaled, 0, unscaled.length);
            }
            case BINARY, WIDE_DECIMAL -> {
                scratch.reset();
                scalar.toBytes(cells, row, scratch);
                writeBytes(scratch.data(), 0, scratch.size());
            }
            default -> writeLong(scalar.toNumber(cells, row));
        }
    }

    private void write(StoredColumn column, NestedReader reader, int value) {
        if (column.scalar() != null || reader.isNull(value)) {
            write(column, reader.scalar(value), 0);
            return;
        }
        out.write(PRESENT);
        LogicalType type = column.field().logicalType();
        int[] parts = reader.parts(value);
        if (!(type instanceof LogicalType.Struct) && parts.length > 0) {
            writeLong(parts.length / column.children().size());
        }
        for (int part = 0; part < parts.length; part++) {
            if (type instanceof LogicalType.MapOf) {
                scratch.reset();
                IsoText.print(column.child(part).field(), reader.child(part).key(parts[part++]), 0, scratch);
                writeBytes(scratch.data(), 0, scratch.size());
            }
            write(column.child(part), reader.child(part), parts[part]);
        }
        if (!(type instanceof LogicalType.Struct)) {
            writeLong(0);
        }
    }

    private void writeBytes(byte[] data, int from, int length) {
        writeLong(length);
        out.write(data, from, length);
    }

    private void writeLong(long value) {
        int at = out.extend(MAX_NUMBER_BYTES);
        out.truncate(at + BinaryData.encodeLong(value, out.data(), at));
    }

    private void writeLittleEndian(long bits, int bytes) {
        for (int shift = 0; shift < bytes * Byte.SIZE; shift += Byte.SIZE) {
            out.write((int) (bits >>> shift));
        }
    }
}
