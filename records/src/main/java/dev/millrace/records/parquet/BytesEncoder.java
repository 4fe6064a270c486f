package dev.millrace.records.parquet;

import dev.millrace.api.page.Bytes;
import dev.millrace.records.text.ByteDictionary;
import dev.millrace.records.text.ByteSearch;
import dev.millrace.records.text.Utf8;
import dev.millrace.records.typed.Scalar;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Encodes strings, binary values and the values of a fixed number of bytes. */
final class BytesEncoder extends ValueEncoder {
    /** A bound is cut to about this length. */
    private static final int BOUND_BYTES = 64;

    /** A dictionary would hold a second copy of so large a value, and be abandoned for it soon after. */
    private static final int LARGE_VALUE = 256 << 10;

    private static final int RECENT_BITS = 12;

    private final Leaf leaf;

    /** The size of the length that precedes each plain value. */
    private final int prefix;

    /** The bit to invert in a decimal's first byte, so that decimals sort as unsigned bytes. */
    private final int signBit;

    private ByteDictionary dictionary = new ByteDictionary();

    /** The dictionary's entries that the open page has used, and that its bounds therefore cover. */
    private final BitSet used = new BitSet();

    private byte @Nullable [] least;
    private byte @Nullable [] greatest;

    BytesEncoder(Leaf leaf) {
        this.leaf = leaf;
        prefix = leaf.is(Type.BYTE_ARRAY) ? Integer.BYTES : 0;
        signBit = leaf.scalar().kind() == Scalar.Kind.WIDE_DECIMAL ? 0x80 : 0;
    }

    /** Readers of the format's first version take no dictionary for values of a fixed length. */
    @Override
    boolean mayIndex(Entries entries) {
        boolean isSmall = true;
        for (int i = 0; entries.data().length >= LARGE_VALUE && i < entries.values(); i++) {
            isSmall &= Leaf.length(entries.words()[i]) < LARGE_VALUE;
        }
        return isSmall && !leaf.is(Type.FIXED_LEN_BYTE_ARRAY);
    }

    @Override
    long index(Entries entries, int[] into, int at) {
        long[] words = entries.words();
        int count = entries.values();
        long length = 0;
        for (int i = 0; i < count; i++) {
            length += Leaf.length(words[i]);
        }
        if (length > 2L * entries.data().length) {
            indexShared(words, count, entries.data(), into, at);
        } else {
            for (int i = 0; i < count; i++) {
                into[at + i] = index(words[i], entries.data());
            }
        }
        return length + (long) prefix * count;
    }

    /** Indexes values that share their bytes, as those from another file's dictionary do. Equal words need only one look-up. */
    private void indexShared(long[] words, int count, byte[] data, int[] into, int at) {
        int[] lastWithHash = new int[1 << RECENT_BITS];
        for (int i = 0; i < count; i++) {
            int hash = (int) ((words[i] * 0x9e3779b97f4a7c15L) >>> (Long.SIZE - RECENT_BITS));
            int last = lastWithHash[hash];
            into[at + i] = last < i && words[last] == words[i] ? into[at + last] : index(words[i], data);
            lastWithHash[hash] = i;
        }
    }

    private int index(long word, byte[] data) {
        int index = dictionary.add(data, Leaf.start(word), Leaf.end(word));
        if (!used.get(index)) {
            used.set(index);
            track(data, Leaf.start(word), Leaf.end(word));
        }
        return index;
    }

    @Override
    void writePlain(Entries entries, Bytes out) {
        long[] words = entries.words();
        byte[] data = entries.data();
        for (int i = 0; i < entries.values(); i++) {
            write(data, Leaf.start(words[i]), Leaf.length(words[i]), out);
            track(data, Leaf.start(words[i]), Leaf.end(words[i]));
        }
    }

    private void write(byte[] data, int from, int length, Bytes out) {
        int at = out.extend(prefix + length);
        if (prefix > 0) {
            LittleEndian.putInt(out.data(), at, length);
        }
        System.arraycopy(data, from, out.data(), at + prefix, length);
    }

    /** Only the start of a value counts, with one more byte to tell whether it was cut. */
    private void track(byte[] data, int from, int valueEnd) {
        int to = Math.min(valueEnd, from + BOUND_BYTES + 1);
        if (least == null || compare(data, from, to, least) < 0) {
            least = Arrays.copyOfRange(data, from, to);
        }
        if (greatest == null || compare(data, from, to, greatest) > 0) {
            greatest = Arrays.copyOfRange(data, from, to);
        }
    }

    private int compare(byte[] data, int from, int to, byte[] other) {
        if (signBit != 0 && ((data[from] ^ other[0]) & signBit) != 0) {
            return data[from] - other[0];
        }
        return ByteSearch.compare(data, from, to, other, 0, other.length);
    }

    @Override
    int compare(byte[] one, byte[] other) {
        return compare(one, 0, one.length, other);
    }

    /** The specification gives INT96 no order. */
    @Override
    @Nullable
    Bounds takeBounds() {
        byte[] min = least;
        byte[] max = greatest == null || greatest.length <= BOUND_BYTES ? greatest : above(greatest);
        least = null;
        greatest = null;
        used.clear();
        if (min == null || max == null || leaf.is(Type.INT96)) {
            return null;
        }
        return new Bounds(min.length <= BOUND_BYTES ? min : Arrays.copyOf(min, characterStart(min, BOUND_BYTES)), max);
    }

    /** Whether a bound may be the start of a longer value, or something above that. */
    static boolean mayBeCut(byte[] bound) {
        return bound.length >= BOUND_BYTES / 2;
    }

    private int characterStart(byte[] text, int from) {
        int at = from;
        while (leaf.scalar().isText() && at > 0 && (text[at] & 0xc0) == 0x80) {
            at--;
        }
        return at;
    }

    /** Returns a value above all that begin with these bytes, which for a text is valid UTF-8. It is null if none is found. */
    private byte @Nullable [] above(byte[] start) {
        for (int end = characterStart(start, BOUND_BYTES);
                end > BOUND_BYTES / 2;
                end = characterStart(start, end - 1)) {
            byte[] bound = Arrays.copyOf(start, end);
            if (++bound[end - 1] != 0 && (!leaf.scalar().isText() || Utf8.isValid(bound, 0, end))) {
                return bound;
            }
        }
        return null;
    }

    @Override
    void writeEntry(int index, Bytes out) {
        write(dictionary.data(), dictionary.start(index), dictionary.start(index + 1) - dictionary.start(index), out);
    }

    @Override
    int dictionarySize() {
        return dictionary.size();
    }

    @Override
    long dictionaryBytes() {
        return dictionary.start(dictionary.size()) + (long) prefix * dictionary.size();
    }

    @Override
    long dictionaryWeight() {
        return dictionary.weight();
    }

    @Override
    void dropDictionary() {
        dictionary = new ByteDictionary();
    }
}
