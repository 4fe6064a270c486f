package dev.millrace.records.json;

import dev.millrace.records.text.ByteSearch;
import dev.millrace.records.text.Chunk;

/**
 * Finds the values in a sequence of JSON, on one line each or on many, by counting brackets. A broken value ends before the
 * next line that begins with a bracket, so it costs no more than itself. Not thread-safe.
 */
final class JsonFraming implements Chunk.Framing {
    static final int UNFINISHED = -1;

    private static final byte CR = '\r';
    private static final byte LF = '\n';

    private final boolean entersArrays;
    private int openArrays;

    /** If it enters arrays, the items of an outermost array are values of their own, so the array may be of any size. */
    JsonFraming(boolean entersArrays) {
        this.entersArrays = entersArrays;
    }

    /** Whether the bytes passed so far have left an array open. */
    boolean isInsideArray() {
        return openArrays > 0;
    }

    /** Returns an independent framing in the same state. */
    JsonFraming copy() {
        JsonFraming copy = new JsonFraming(entersArrays);
        copy.openArrays = openArrays;
        return copy;
    }

    @Override
    public int boundary(byte[] data, int length) {
        for (int at = openArrays == 0 ? skipLines(data, length) : 0; ; ) {
            int start = skipGap(data, at, length);
            at = start == length ? UNFINISHED : valueEnd(data, start, length);
            if (at == UNFINISHED) {
                return start;
            }
        }
    }

    /**
     * Skips the leading lines of JSON Lines by their line feeds alone, and returns the start of the last such line. Inside a
     * valid value, no closing brace is followed by a line feed and an opening brace.
     */
    private static int skipLines(byte[] data, int length) {
        int start = 0;
        for (int end; start < length && data[start] == '{'; start = end + 1) {
            end = ByteSearch.find(data, start, length, LF);
            if (end + 1 >= length || data[end + 1] != '{' || data[data[end - 1] == CR ? end - 2 : end - 1] != '}') {
                break;
            }
        }
        return start;
    }

    /** Skips blanks, commas and the brackets of an outer array, and returns where the next value begins. */
    int skipGap(byte[] data, int from, int to) {
        int at = from;
        for (; at < to; at++) {
            if (entersArrays && data[at] == '[') {
                openArrays++;
            } else if (data[at] == ']' && openArrays > 0) {
                openArrays--;
            } else if (data[at] != ',' && !isBlank(data[at])) {
                break;
            }
        }
        return at;
    }

    /** Where the value that begins here ends, or {@link #UNFINISHED}. */
    int valueEnd(byte[] data, int from, int to) {
        if (data[from] != '{' && data[from] != '[') {
            int end = openArrays > 0 ? itemEnd(data, from, to) : ByteSearch.findLineEnd(data, from, to);
            return end >= to ? UNFINISHED : end;
        }
        int depth = 0;
        byte last = ':';
        for (int at = from; at < to; at++) {
            byte next = data[at];
            if (next == '"') {
                at = stringEnd(data, at + 1, to);
                if (at < to && data[at] != '"') {
                    return brokenEnd(data, from, to);
                }
            } else if (next == '{' || next == '[') {
                if (last != ':' && last != ',' && last != '[') {
                    return brokenEnd(data, from, to);
                }
                depth++;
            } else if ((next == '}' || next == ']') && --depth == 0) {
                return at + 1;
            }
            last = isBlank(next) ? last : next;
        }
        return UNFINISHED;
    }

    /** Finds the end of a malformed value: before the next line that begins with a bracket and is indented no further. */
    int brokenEnd(byte[] data, int from, int to) {
        int indent = 0;
        while (from - indent > 0 && data[from - indent - 1] == ' ') {
            indent++;
        }
        for (int end = from; (end = ByteSearch.findLineEnd(data, end + 1, to)) < to; ) {
            int first = end + 1;
            while (first < to && first <= end + indent && data[first] == ' ') {
                first++;
            }
            if (first < to && (data[first] == '{' || data[first] == '[')) {
                return end;
            }
        }
        return UNFINISHED;
    }

    /** Where a scalar in an array ends. A comment takes the rest of its line. */
    private static int itemEnd(byte[] data, int from, int to) {
        int at = data[from] == '"' ? stringEnd(data, from + 1, to) : from;
        while (at < to
                && data[at] != CR
                && data[at] != LF
                && (data[from] == '/' || (data[at] != ',' && data[at] != ']'))) {
            at++;
        }
        return at;
    }

    private static int stringEnd(byte[] data, int from, int to) {
        int at = from;
        while ((at = ByteSearch.find(data, at, to, (byte) '"', (byte) '\\', LF)) < to && data[at] == '\\') {
            at = Math.min(to, at + 2);
        }
        return at;
    }

    private static boolean isBlank(byte next) {
        return next >= 0 && next <= ' ';
    }

    @Override
    public boolean isStateless() {
        return !isInsideArray();
    }
}
