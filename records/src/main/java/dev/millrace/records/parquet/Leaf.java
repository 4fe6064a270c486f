package dev.millrace.records.parquet;

import dev.millrace.records.typed.Scalar;
import java.util.List;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/**
 * A column of a Parquet file that holds values.
 *
 * @param element its entry in the file's schema
 * @param path the names from the outermost group down to it
 */
record Leaf(SchemaElement element, List<String> path, Scalar scalar, int maxDefinition, int maxRepetition) {
    /** Returns the number of bytes in each stored value, or 0 if that varies or is less than one. */
    int width() {
        return switch (element.getType()) {
            case BOOLEAN, BYTE_ARRAY -> 0;
            case INT32, FLOAT -> Integer.BYTES;
            case INT64, DOUBLE -> Long.BYTES;
            case INT96 -> Scalar.INT96_BYTES;
            case FIXED_LEN_BYTE_ARRAY -> element.getType_length();
        };
    }

    boolean is(Type type) {
        return element.getType() == type;
    }

    boolean holdsBytes() {
        return scalar.kind().isBytes();
    }

    static long word(int start, int length) {
        return (long) start << Integer.SIZE | length;
    }

    static int start(long word) {
        return (int) (word >>> Integer.SIZE);
    }

    static int length(long word) {
        return (int) word;
    }

    static int end(long word) {
        return start(word) + length(word);
    }
}
