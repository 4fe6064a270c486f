package dev.millrace.records.json;

import dev.millrace.api.JsonStrings;
import dev.millrace.api.page.Bytes;
import dev.millrace.records.text.ByteSearch;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/**
 * Checks JSON and finds its parts in place. Each method takes the index of a value's first byte, and throws {@link Malformed}
 * where the syntax is wrong. Whether the bytes are UTF-8 is for the caller to check. Not thread-safe.
 *
 * <p>Jackson does the same work, but needs a parser for each record and decodes each string to characters, which made a
 * conversion of JSON Lines take twice as long. {@code JsonScannerTest} checks that the two agree.
 */
public final class JsonScanner {
    public static final int MAX_DEPTH = 1000;

    /** What {@link #first} and {@link #next} return at the closing bracket. */
    public static final int END = -1;

    private static final int ESCAPE_DIGITS = 4;
    private static final byte[] TRUE = Bytes.utf8("true");
    private static final byte[] FALSE = Bytes.utf8("false");
    private static final byte[] NULL = Bytes.utf8("null");
    private static final List<byte[]> NON_FINITE = Stream.of(
                    "NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF")
            .map(Bytes::utf8)
            .toList();

    /** The text is not JSON. {@link Json#whyInvalid} says why. */
    public static final class Malformed extends RuntimeException {
        Malformed() {
            super(null, null, false, false);
        }
    }

    private final boolean lenient;
    private byte[] data = {};
    private int limit;
    private int closedAt;
    private boolean escaped;

    /** A lenient scanner takes NaN and Infinity, which Python writes, and a comma before a closing bracket. */
    public JsonScanner(boolean lenient) {
        this.lenient = lenient;
    }

    /** Turns to other bytes, which end before the given index. */
    public void reset(byte[] bytes, int to) {
        data = bytes;
        limit = to;
    }

    public byte[] data() {
        return data;
    }

    /** Returns the byte at an index, or 0 beyond the end. */
    public byte peek(int at) {
        return at < limit ? data[at] : 0;
    }

    public int skipBlanks(int from) {
        int at = from;
        while (at < limit
                && data[at] <= ' '
                && (data[at] == ' ' || data[at] == '\n' || data[at] == '\r' || data[at] == '\t')) {
            at++;
        }
        return at;
    }

    /** Returns the index after a text if that text is at the given index, and otherwise the given index. */
    public int skipText(int at, byte[] text) {
        int end = at + text.length;
        return end <= limit
                        && data[end - 1] == text[text.length - 1]
                        && ByteSearch.equal(data, at, text, 0, text.length)
                ? end
                : at;
    }

    /** Checks that nothing but blanks follows. */
    public void requireEnd(int at) {
        require(skipBlanks(at) == limit);
    }

    /** Returns where the first item of an array or the first name of an object begins, or {@link #END}. */
    public int first(int opening, int depth) {
        require(depth < MAX_DEPTH);
        return unlessClosed(opening, skipBlanks(opening + 1));
    }

    /** Returns where the item or the name after a value begins, or {@link #END}. */
    public int next(int opening, int valueEnd) {
        int at = peek(valueEnd) == ',' ? valueEnd : skipBlanks(valueEnd);
        if (peek(at) == ',') {
            at = peek(at + 1) > ' ' ? at + 1 : skipBlanks(at + 1);
            return lenient ? unlessClosed(opening, at) : at;
        }
        require(unlessClosed(opening, at) == END);
        return END;
    }

    private int unlessClosed(int opening, int at) {
        // In ASCII each closing bracket comes two places after its opening one.
        if (peek(at) != data[opening] + 2) {
            return at;
        }
        closedAt = at;
        return END;
    }

    /** Returns the index after the bracket for which {@link #END} was last returned. */
    public int afterClosing() {
        return closedAt + 1;
    }

    /** Returns where a member's value begins, given the end of its name. */
    public int afterName(int nameEnd) {
        int at = peek(nameEnd) == ':' ? nameEnd : skipBlanks(nameEnd);
        require(peek(at) == ':');
        return peek(at + 1) > ' ' ? at + 1 : skipBlanks(at + 1);
    }

    /** Returns the index after a value that lies inside that many arrays and objects. */
    public int valueEnd(int at, int depth) {
        return switch (peek(at)) {
            case '"' -> stringEnd(at);
            case '{', '[' -> containerEnd(at, depth);
            case 't' -> wordEnd(at, TRUE);
            case 'f' -> wordEnd(at, FALSE);
            case 'n' -> wordEnd(at, NULL);
            default -> numberEnd(at);
        };
    }

    private int containerEnd(int opening, int depth) {
        for (int at = first(opening, depth); at != END; ) {
            at = next(opening, valueEnd(data[opening] == '{' ? afterName(stringEnd(at)) : at, depth + 1));
        }
        return afterClosing();
    }

    /** Returns the index after the closing quote of a string. */
    public int stringEnd(int opening) {
        require(peek(opening) == '"');
        int at = ByteSearch.findJsonSpecial(data, opening + 1, limit);
        escaped = peek(at) != '"';
        return (escaped ? closingQuote(at) : at) + 1;
    }

    private int closingQuote(int firstSpecial) {
        int at = firstSpecial;
        while (peek(at) == '\\') {
            byte letter = peek(at + 1);
            at += 2;
            require("\"\\/bfnrtu".indexOf(letter) >= 0);
            for (int digit = 0; letter == 'u' && digit < ESCAPE_DIGITS; digit++) {
                require(HexFormat.isHexDigit(peek(at++)));
            }
            at = ByteSearch.findJsonSpecial(data, at, limit);
        }
        require(peek(at) == '"');
        return at;
    }

    /** Whether the string that was scanned last has escapes, so that its value is not the bytes between its quotes. */
    public boolean wasEscaped() {
        return escaped;
    }

    /**
     * Appends the value of a string that has been scanned.
     *
     * @throws BadValue if it has half of a surrogate pair
     */
    public void unescape(int opening, int end, Bytes out) {
        int at = out.extend(end - opening);
        out.truncate(JsonStrings.unescape(data, opening, out.data(), at, Bytes::utf8));
    }

    private int wordEnd(int at, byte[] word) {
        require(ByteSearch.startsWith(data, at, limit, word));
        return at + word.length;
    }

    private int numberEnd(int from) {
        int first = peek(from) == '-' ? from + 1 : from;
        int at = peek(first) == '0' ? first + 1 : digitsEnd(first);
        if (at == first) {
            return nonFiniteEnd(from);
        }
        if (peek(at) == '.') {
            at = requireDigits(at + 1);
        }
        if ((peek(at) | ' ') == 'e') {
            at = requireDigits(peek(at + 1) == '-' || peek(at + 1) == '+' ? at + 2 : at + 1);
        }
        return at;
    }

    private int nonFiniteEnd(int from) {
        for (byte[] word : NON_FINITE) {
            if (lenient && ByteSearch.startsWith(data, from, limit, word)) {
                return from + word.length;
            }
        }
        throw new Malformed();
    }

    private int requireDigits(int from) {
        int end = digitsEnd(from);
        require(end > from);
        return end;
    }

    private int digitsEnd(int from) {
        int at = from;
        while (at < limit && data[at] >= '0' && data[at] <= '9') {
            at++;
        }
        return at;
    }

    private static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw new Malformed();
        }
    }
}
