package dev.millrace.records.parquet;

import dev.millrace.api.page.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.format.Type;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;

/** Reads the encodings that few writers use, such as the delta ones, with parquet-java's decoders. */
final class LibraryDecoder implements ValueDecoder {
    private final Leaf leaf;
    private final ValuesReader values;
    private final Bytes bytes = new Bytes(0);

    LibraryDecoder(Leaf leaf, String encoding, int count, byte[] data, int from, int to) throws IOException {
        this.leaf = leaf;
        PrimitiveTypeName name = leaf.is(Type.BYTE_ARRAY)
                ? PrimitiveTypeName.BINARY
                : PrimitiveTypeName.valueOf(leaf.element().getType().name());
        PrimitiveType type =
                new PrimitiveType(Repetition.OPTIONAL, name, leaf.element().getType_length(), "leaf");
        ColumnDescriptor column =
                new ColumnDescriptor(new String[] {"leaf"}, type, leaf.maxRepetition(), leaf.maxDefinition());
        values = Encoding.valueOf(encoding).getValuesReader(column, ValuesType.VALUES);
        values.initFromPage(
                count,
                ByteBufferInputStream.wrap(
                        ByteBuffer.wrap(data, from, to - from).slice()));
    }

    @Override
    public byte[] read(long[] words, int count) {
        bytes.reset();
        for (int i = 0; i < count; i++) {
            words[i] = switch (leaf.element().getType()) {
                case BOOLEAN -> values.readBoolean() ? 1 : 0;
                case INT32 -> values.readInteger();
                case INT64 -> values.readLong();
                case FLOAT -> Float.floatToRawIntBits(values.readFloat());
                case DOUBLE -> Double.doubleToRawLongBits(values.readDouble());
                case INT96, BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY ->
                    append(values.readBytes().getBytesUnsafe());
            };
        }
        return bytes.data();
    }

    private long append(byte[] value) {
        Objects.checkFromIndexSize(0, leaf.width(), value.length);
        bytes.write(value);
        return Leaf.word(bytes.size() - value.length, value.length);
    }
}
