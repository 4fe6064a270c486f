package dev.millrace.api;

import java.util.function.Function;

/** Reads a JSON string as bytes, without the copies and the decoding that a parser would make of a long one. */
public final class JsonStrings {
    private static final int HEX_DIGITS = 4;
    private static final int ESCAPE_LENGTH = 2 + HEX_DIGITS;

    private JsonStrings() {}

    /**
     * Resolves the escapes of the string that begins at a quote. The string must have its closing quote.
     *
     * @param out receives the bytes from index {@code at} on; it may be {@code json} itself, since they are never more
     *     than the string's own
     * @param encoder turns the character of a numeric escape into UTF-8, and decides about half a surrogate pair
     * @return the index in {@code out} after the last byte
     */
    public static int unescape(byte[] json, int quoteAt, byte[] out, int at, Function<String, byte[]> encoder) {
        byte quote = json[quoteAt];
        int to = at;
        for (int from = quoteAt + 1; json[from] != quote; ) {
            if (json[from] != '\\') {
                out[to++] = json[from++];
            } else if (json[from + 1] != 'u') {
                out[to++] = unescape(json[from + 1]);
                from += 2;
            } else {
                String text = characterAt(json, from);
                byte[] bytes = encoder.apply(text);
                System.arraycopy(bytes, 0, out, to, bytes.length);
                to += bytes.length;
                from += ESCAPE_LENGTH * text.length();
            }
        }
        return to;
    }

    private static byte unescape(byte letter) {
        return switch (letter) {
            case 'b' -> '\b';
            case 'f' -> '\f';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            default -> letter;
        };
    }

    /** The character that one numeric escape stands for, or two if they are a surrogate pair. */
    private static String characterAt(byte[] json, int escape) {
        char first = unitAt(json, escape);
        int next = escape + ESCAPE_LENGTH;
        boolean paired = Character.isHighSurrogate(first)
                && json[next] == '\\'
                && json[next + 1] == 'u'
                && Character.isLowSurrogate(unitAt(json, next));
        return paired ? new String(new char[] {first, unitAt(json, next)}) : String.valueOf(first);
    }

    private static char unitAt(byte[] json, int escape) {
        int unit = 0;
        for (int at = escape + ESCAPE_LENGTH - HEX_DIGITS; at < escape + ESCAPE_LENGTH; at++) {
            unit = unit * 16 + Character.digit(json[at], 16);
        }
        return (char) unit;
    }
}
