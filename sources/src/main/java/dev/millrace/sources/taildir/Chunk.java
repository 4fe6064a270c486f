package dev.millrace.sources.taildir;

import dev.millrace.sources.lines.Lines;
import java.util.Arrays;

/** The bytes that one read has taken from a generation. */
final class Chunk {
    /** The lines that an earlier generation has handed off, which come before these bytes. */
    final byte[] inherited;

    /** The bytes before the chunk, as {@link Fingerprint#verify} returned them. */
    final byte[] window;

    /** Holds the bytes, and has room for one more. */
    final byte[] data;

    int length;
    final Encoding encoding;
    private final int byteOrderMark;
    private boolean isCut;

    Chunk(long offset, byte[] inherited, byte[] window, byte[] data, int length, Encoding encoding) {
        this.inherited = inherited;
        this.window = window;
        this.data = data;
        this.length = length;
        this.encoding = encoding;
        byteOrderMark = offset == 0 ? encoding.markLength(data, 0, length) : 0;
    }

    /** Cuts off the lines beyond a number, toward which the inherited ones count. At least one line is kept. */
    void limitLines(int most) {
        int room = Math.max(1, most - new Lines(inherited, 0, inherited.length).count());
        int end = 0;
        for (int lineFeed; room > 0 && (lineFeed = Lines.indexOfLineFeed(data, end, length)) >= 0; room--) {
            end = lineFeed + 1;
        }
        isCut = room == 0;
        length = isCut ? end : length;
    }

    /** Whether the chunk is too long for an event in it to wait for more. */
    boolean isAtLimit() {
        return isCut || inherited.length + length > Lines.MAX_LENGTH;
    }

    /** Returns the length of the NULs with which the file begins, or of a byte order mark that is all its text. */
    int padding() {
        int end = 0;
        while (end < length && data[end] == 0) {
            end++;
        }
        if (end > 0 && Arrays.equals(window, new byte[window.length])) {
            return encoding.wholeUnits(end);
        }
        return byteOrderMark == length ? length : 0;
    }

    /** Returns the length without a last character that is only half written. */
    int wholeCharacters() {
        return encoding.wholeCharacters(data, length);
    }

    /**
     * Returns the lines before an index, as UTF-8.
     *
     * @param endsLine whether what follows the last line feed is a line too
     */
    Lines lines(int end, boolean endsLine) {
        return encoding.lines(data, byteOrderMark, end, endsLine);
    }
}
