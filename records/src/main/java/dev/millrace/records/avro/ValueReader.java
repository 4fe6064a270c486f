package dev.millrace.records.avro;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.json.Json;
import dev.millrace.records.json.JsonScanner;
import dev.millrace.records.text.Chunk;
import dev.millrace.records.text.IsoText;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.text.Utf8;
import dev.millrace.records.typed.Scalar;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the values of one Avro type. A union of several types besides null is read as a string, and a type that is recursive
 * or nested too deeply as JSON. Not thread-safe.
 */
final class ValueReader {
    private final Schema type;
    private final boolean wantsText;
    private final int depth;
    private final Field field;
    private final @Nullable Scalar scalar;
    private final Cells cell;
    private final Bytes bytes = new Bytes(0);

    /** The readers of a union's branches, a record's fields or a collection's item. Those of a recursive type come on demand. */
    private ValueReader @Nullable [] children;

    /** Returns the reader of a top-level field. */
    static ValueReader of(Schema.Field field, boolean wantsText) {
        return new ValueReader(field.schema(), field.name(), wantsText, 0, new ArrayDeque<>());
    }

    private ValueReader(Schema type, String name, boolean wantsText, int depth, Deque<Schema> enclosing) {
        if (depth > JsonScanner.MAX_DEPTH) {
            throw new BadValue("the value is nested too deeply");
        }
        this.type = type;
        this.wantsText = wantsText;
        this.depth = depth;
        scalar = childTypes().isEmpty() && type.getType() != Schema.Type.RECORD
                ? AvroTypes.scalar(type, name, wantsText)
                : null;
        if (scalar != null) {
            field = scalar.field();
        } else if (enclosing.size() > TextColumn.MAX_DEPTH
                || childTypes().isEmpty()
                || enclosing.stream().anyMatch(outer -> isSame(outer, type))) {
            field = new Field(name, ColumnType.JSON);
        } else {
            enclosing.push(type);
            children = createChildren(enclosing);
            enclosing.pop();
            field = combine(
                    name,
                    Stream.of(children)
                            .filter(child -> child.type.getType() != Schema.Type.NULL || !type.isUnion())
                            .map(child -> child.field)
                            .toList());
        }
        cell = new Cells(field.type(), 1);
    }

    private static boolean isSame(Schema one, Schema other) {
        return one.getType() == Schema.Type.RECORD && one.getFullName().equals(other.getFullName());
    }

    private List<Schema> childTypes() {
        return switch (type.getType()) {
            case UNION -> type.getTypes();
            case RECORD -> type.getFields().stream().map(Schema.Field::schema).toList();
            case ARRAY -> List.of(type.getElementType());
            case MAP -> List.of(type.getValueType());
            default -> List.of();
        };
    }

    private ValueReader[] createChildren(Deque<Schema> enclosing) {
        List<Schema> types = childTypes();
        ValueReader[] readers = new ValueReader[types.size()];
        for (int i = 0; i < readers.length; i++) {
            String name = type.getType() == Schema.Type.RECORD
                    ? type.getFields().get(i).name()
                    : type.getType() == Schema.Type.MAP ? "value" : "element";
            readers[i] = new ValueReader(types.get(i), name, wantsText, depth + 1, enclosing);
        }
        return readers;
    }

    private ValueReader child(int index) {
        if (children == null) {
            children = createChildren(new ArrayDeque<>(List.of(type)));
        }
        return children[index];
    }

    private Field combine(String name, List<Field> parts) {
        return switch (type.getType()) {
            case RECORD -> new Field(name, new LogicalType.Struct(parts));
            case ARRAY -> new Field(name, new LogicalType.ListOf(parts.get(0)));
            case MAP -> new Field(name, new LogicalType.MapOf(new Field("key", ColumnType.STRING), parts.get(0)));
            default -> parts.size() == 1 ? parts.get(0).named(name) : new Field(name, ColumnType.STRING);
        };
    }

    Field field() {
        return field;
    }

    /** Decodes a value into a cell of its {@link #field}, which stays null for a null. */
    void read(BinaryDecoder in, Cells cells, int row) throws IOException {
        ValueReader actual = type.isUnion() ? child(in.readIndex()) : this;
        if (actual.type.getType() == Schema.Type.NULL) {
            return;
        }
        int start = cells.texts().size();
        if (actual.scalar == null) {
            actual.print(in, cells.texts());
            cells.endText(row, start);
        } else if (actual.field.type() == cells.type()) {
            actual.readScalar(actual.scalar, in, cells, row);
        } else {
            IsoText.print(actual.field, actual.readOne(in), 0, cells.texts());
            cells.endText(row, start);
        }
    }

    /** Decodes a value into row 0 of some cells, which the next call reuses. */
    Cells readOne(BinaryDecoder in) throws IOException {
        cell.setNull(0);
        cell.texts().reset();
        read(in, cell, 0);
        return cell;
    }

    private void readScalar(Scalar stored, BinaryDecoder in, Cells cells, int row) throws IOException {
        switch (type.getType()) {
            case BOOLEAN -> cells.setBoolean(row, in.readBoolean());
            case INT -> stored.fromNumber(in.readInt(), cells, row);
            case LONG -> stored.fromNumber(in.readLong(), cells, row);
            case FLOAT -> stored.fromNumber(Float.floatToRawIntBits(in.readFloat()), cells, row);
            case DOUBLE -> cells.setDouble(row, in.readDouble());
            case ENUM -> cells.set(row, type.getEnumSymbols().get(in.readEnum()));
            default ->
                stored.fromBytes(
                        readBytes(in, type.getType() == Schema.Type.FIXED ? type.getFixedSize() : in.readInt()),
                        0,
                        bytes.size(),
                        cells,
                        row);
        }
    }

    /** Checks the length first, since the library would allocate whatever a damaged file claims. */
    private byte[] readBytes(BinaryDecoder in, int length) throws IOException {
        bytes.reset();
        bytes.extend(Objects.checkIndex(length, in.inputStream().available() + 1));
        in.readFixed(bytes.data(), 0, length);
        return bytes.data();
    }

    /** Decodes a value, and appends it as JSON. */
    private void print(BinaryDecoder in, Bytes out) throws IOException {
        switch (type.getType()) {
            case RECORD -> {
                out.write('{');
                for (int member = 0; member < type.getFields().size(); member++) {
                    out.write(member == 0 ? "" : ",");
                    Json.writeString(type.getFields().get(member).name(), out);
                    out.write(':');
                    child(member).print(in, out);
                }
                out.write('}');
            }
            case ARRAY, MAP -> printCollection(in, out);
            case UNION -> {
                if (field.type() == ColumnType.STRING && !wantsText) {
                    IsoText.printJson(field, readOne(in), 0, out);
                } else {
                    child(in.readIndex()).print(in, out);
                }
            }
            default -> IsoText.printJson(field, readOne(in), 0, out);
        }
    }

    private void printCollection(BinaryDecoder in, Bytes out) throws IOException {
        boolean isMap = type.getType() == Schema.Type.MAP;
        out.write(isMap ? '{' : '[');
        int empty = out.size();
        for (long left = in.readArrayStart(); left > 0; left = left == 1 ? in.arrayNext() : left - 1) {
            out.write(out.size() == empty ? "" : ",");
            if (isMap) {
                byte[] key = readBytes(in, in.readInt());
                if (!Utf8.isValid(key, 0, bytes.size())) {
                    throw new BadValue("a map's key is not UTF-8 text");
                }
                Json.writeString(key, 0, bytes.size(), out);
                out.write(':');
            }
            child(0).print(in, out);
            if (out.size() - empty > Chunk.MAX_RECORD) {
                throw new BadValue("the value is too large; give Java more heap with -Xmx");
            }
        }
        out.write(isMap ? '}' : ']');
    }
}
