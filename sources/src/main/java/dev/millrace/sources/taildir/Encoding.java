package dev.millrace.sources.taildir;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.Bytes;
import dev.millrace.sources.lines.Charsets;
import dev.millrace.sources.lines.Lines;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.stream.IntStream;

/**
 * Finds the lines in text of one charset, and converts them to UTF-8. UTF-8 itself passes through, bad bytes and all.
 * Every buffer must begin at a code unit.
 */
final class Encoding {
    static final Encoding UTF8 = new Encoding(UTF_8, 1, false);

    /** The type of a setting that names the charset. */
    static final ValueType<Encoding> TYPE = ValueType.CHARSET.map(Encoding::of);

    private static final char BYTE_ORDER_MARK = 0xfeff;

    private final Charset charset;
    private final int width;
    private final boolean isBigEndian;

    private Encoding(Charset charset, int width, boolean isBigEndian) {
        this.charset = charset;
        this.width = width;
        this.isBigEndian = isBigEndian;
    }

    private static Encoding of(Charset charset) {
        String name = charset.name();
        int width = name.contains("UTF-16") ? 2 : name.contains("UTF-32") ? 4 : 1;
        return width > 1
                ? wide(width, name.contains("BE"))
                : new Encoding(Charsets.LINE_SAFE.parser().apply(name), 1, false);
    }

    private static Encoding wide(int width, boolean isBigEndian) {
        return new Encoding(
                Charset.forName("UTF-" + width * Byte.SIZE + (isBigEndian ? "BE" : "LE")), width, isBigEndian);
    }

    /** The bytes in a code unit. */
    int width() {
        return width;
    }

    boolean isUtf8() {
        return charset.equals(UTF_8);
    }

    /** Whether a text begins with the byte order mark of UTF-16, although this charset has no such units. */
    boolean misreads(byte[] data, int length) {
        return width == 1
                && (wide(2, false).markLength(data, 0, length) > 0
                        || wide(2, true).markLength(data, 0, length) > 0);
    }

    /**
     * Returns the encoding that a file really has. Its byte order mark decides. Without one, the first line feed in a
     * buffer of its text shows the byte order, since a line feed with its bytes swapped is no character.
     */
    Encoding detect(Content file, byte[] data, int length) throws IOException {
        if (isUtf8()) {
            return this;
        }
        byte[] head = file.bytes(0, Integer.BYTES);
        if (Lines.byteOrderMark(head, head.length) > 0) {
            return UTF8;
        }
        if (width == 1) {
            return this;
        }
        Encoding swapped = wide(width, !isBigEndian);
        if (markLength(head, 0, head.length) > 0) {
            return this;
        }
        return swapped.markLength(head, 0, head.length) > 0 || looksSwapped(swapped, data, length) ? swapped : this;
    }

    /** In a text without a line feed, the byte order that gives more ASCII wins. */
    private boolean looksSwapped(Encoding swapped, byte[] data, int length) {
        int votes = 0;
        for (int at = 0; at + width <= length; at += width) {
            int own = unit(data, at);
            int other = swapped.unit(data, at);
            if (own == '\n' || other == '\n') {
                return other == '\n';
            }
            votes += (isAscii(other) ? 1 : 0) - (isAscii(own) ? 1 : 0);
        }
        return votes > 0;
    }

    private static boolean isAscii(int unit) {
        return unit >= 0 && unit <= Byte.MAX_VALUE;
    }

    private int unit(byte[] data, int at) {
        int unit = 0;
        for (int i = 0; i < width; i++) {
            unit = unit << Byte.SIZE | Byte.toUnsignedInt(data[at + (isBigEndian ? i : width - 1 - i)]);
        }
        return unit;
    }

    /** Returns the length of the byte order mark at an index, or 0. That of UTF-8 counts only at index 0. */
    int markLength(byte[] data, int at, int to) {
        if (width == 1) {
            return at == 0 && isUtf8() ? Lines.byteOrderMark(data, to) : 0;
        }
        return at + width <= to && unit(data, at) == BYTE_ORDER_MARK ? width : 0;
    }

    /** Rounds a length down to whole code units. */
    int wholeUnits(int length) {
        return length - length % width;
    }

    /** The first line feed in {@code [from, to)}, or -1. */
    int indexOfLineFeed(byte[] data, int from, int to) {
        if (width == 1) {
            return Lines.indexOfLineFeed(data, from, to);
        }
        for (int at = from; at + width <= to; at += width) {
            if (unit(data, at) == '\n') {
                return at;
            }
        }
        return -1;
    }

    /** Returns the index after the last line feed in a buffer, or 0 if there is none. */
    int endOfLastLine(byte[] data, int length) {
        int end = wholeUnits(length);
        while (end > 0 && unit(data, end - width) != '\n') {
            end -= width;
        }
        return end;
    }

    /** Returns the length of a buffer without a last character that is only half written. UTF-8 is not examined. */
    int wholeCharacters(byte[] data, int length) {
        if (isUtf8()) {
            return length;
        }
        int lastLine = endOfLastLine(data, length);
        ByteBuffer bytes = ByteBuffer.wrap(data, lastLine, length - lastLine);
        charset.newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                .decode(bytes, CharBuffer.allocate(bytes.remaining()), false);
        return bytes.position();
    }

    /**
     * Returns the lines in {@code [from, to)} as UTF-8. The buffer must have one more byte after them.
     *
     * @param endsLine whether what follows the last line feed is a line too
     */
    Lines lines(byte[] data, int from, int to, boolean endsLine) {
        if (isUtf8()) {
            data[to] = '\n';
            return new Lines(data, from, endsLine && to > from && data[to - 1] != '\n' ? to + 1 : to);
        }
        Bytes converted = new Bytes(to - from);
        IntStream.Builder origins = IntStream.builder().add(from);
        for (int start = from; start < to; ) {
            int lineFeed = indexOfLineFeed(data, start, to);
            if (lineFeed < 0 && !endsLine) {
                break;
            }
            int end = lineFeed < 0 ? to : lineFeed;
            // Some writers add a byte order mark each time that they open the file.
            int text = start + markLength(data, start, end);
            converted.write(new String(data, text, end - text, charset));
            converted.write('\n');
            start = Math.min(to, end + width);
            origins.add(start);
        }
        return Lines.converted(
                converted.data(), converted.size(), origins.build().toArray());
    }
}
