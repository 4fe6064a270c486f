package dev.millrace.records.parquet;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.apache.parquet.format.Type;

/** Reads the values of one page as words. It throws an unchecked exception if the page is damaged. */
interface ValueDecoder {
    /** Reads the next values, and returns the bytes that their words point into. */
    byte[] read(long[] words, int count);

    /** Reads the plain encoding from {@code [from, to)}. */
    static ValueDecoder plain(Leaf leaf, byte[] data, int from, int to) {
        return leaf.is(Type.BOOLEAN)
                ? indexed(RleDecoder.ofPacked(data, from, to), new long[] {0, 1}, data)
                : new Plain(leaf, data, from, to);
    }

    /** Reads indexes into a dictionary, whose words point into the given bytes. */
    static ValueDecoder indexed(RleDecoder indexes, long[] dictionary, byte[] data) {
        return new ValueDecoder() {
            private int[] read = {};

            @Override
            public byte[] read(long[] words, int count) {
                read = read.length < count ? new int[words.length] : read;
                indexes.read(read, count);
                for (int i = 0; i < count; i++) {
                    words[i] = dictionary[read[i]];
                }
                return data;
            }
        };
    }

    /** The plain encoding of all but booleans. */
    final class Plain implements ValueDecoder {
        private final Leaf leaf;
        private final byte[] data;
        private final int end;
        private int at;

        private Plain(Leaf leaf, byte[] data, int from, int to) {
            this.leaf = leaf;
            this.data = data;
            at = from;
            end = to;
        }

        @Override
        public byte[] read(long[] words, int count) {
            int width = leaf.width();
            Objects.checkFromIndexSize(at, Math.multiplyExact(count, width), end);
            if (leaf.is(Type.BYTE_ARRAY)) {
                readPrefixed(words, count);
            } else if (leaf.holdsBytes()) {
                for (int i = 0; i < count; i++) {
                    words[i] = Leaf.word(at + i * width, width);
                }
            } else if (width == Long.BYTES) {
                ByteBuffer.wrap(data, at, end - at)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .asLongBuffer()
                        .get(words, 0, count);
            } else {
                for (int i = 0; i < count; i++) {
                    words[i] = LittleEndian.getInt(data, at + i * Integer.BYTES);
                }
            }
            at += count * width;
            return data;
        }

        private void readPrefixed(long[] words, int count) {
            for (int i = 0; i < count; i++) {
                int length = LittleEndian.getInt(data, at);
                int start = Objects.checkFromIndexSize(at + Integer.BYTES, length, end);
                words[i] = Leaf.word(start, length);
                at = start + length;
            }
        }
    }
}
