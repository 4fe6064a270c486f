package dev.millrace.storage;

import dev.millrace.api.RawText;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The building blocks of the stored formats. Numbers are big-endian. */
public final class Binary {
    private Binary() {}

    /** Writes a 32-bit length, then UTF-8. The bytes of a binary header are written as they are. */
    public static void writeText(DataOutput out, String text) throws IOException {
        byte[] bytes = RawText.toUtf8(text);
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    public static String readText(DataInput in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return RawText.fromUtf8(bytes);
    }

    /** Writes a 32-bit count, then the items. */
    public static <T> void writeList(DataOutput out, Collection<T> items, ItemWriter<T> writer) throws IOException {
        out.writeInt(items.size());
        for (T item : items) {
            writer.write(out, item);
        }
    }

    public static <T> List<T> readList(DataInput in, ItemReader<T> reader) throws IOException {
        List<T> items = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            items.add(reader.read(in));
        }
        return items;
    }

    /** Writes a 32-bit count, then each key as text and its value. */
    public static <T> void writeMap(DataOutput out, Map<String, T> map, ItemWriter<T> writer) throws IOException {
        writeList(out, map.entrySet(), (to, entry) -> {
            writeText(to, entry.getKey());
            writer.write(to, entry.getValue());
        });
    }

    public static <T> Map<String, T> readMap(DataInput in, ItemReader<T> reader) throws IOException {
        Map<String, T> map = new LinkedHashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            map.put(readText(in), reader.read(in));
        }
        return map;
    }

    /** Writes one item. */
    public interface ItemWriter<T> {
        void write(DataOutput out, T item) throws IOException;
    }

    /** Reads one item. */
    public interface ItemReader<T> {
        T read(DataInput in) throws IOException;
    }
}
