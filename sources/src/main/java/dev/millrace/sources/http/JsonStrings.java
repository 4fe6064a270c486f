package dev.millrace.sources.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** Reads a JSON string as bytes, without the copies and the decoding that a parser would make of a long one. */
final class JsonStrings {
    private static final int HEX_DIGITS = 4;
    private static final int ESCAPE_LENGTH = 2 + HEX_DIGITS;

    private JsonStrings() {}

    /**
     * Resolves the escapes of the string that begins at a quote, and gives its bytes. They overwrite the string, so the
     * parser must have checked it and moved on.
     */
    static ByteBuffer unescapeInPlace(byte[] json, int quoteAt) {
        byte quote = json[quoteAt];
        int to = quoteAt + 1;
        for (int from = to; json[from] != quote; ) {
            if (json[from] != '\\') {
                json[to++] = json[from++];
            } else if (json[from + 1] != 'u') {
                json[to++] = unescape(json[from + 1]);
                from += 2;
            } else {
                String text = characterAt(json, from);
                byte[] bytes = text.getBytes(UTF_8);
                System.arraycopy(bytes, 0, json, to, bytes.length);
                to += bytes.length;
                from += ESCAPE_LENGTH * text.length();
            }
        }
        return ByteBuffer.wrap(json, quoteAt + 1, to - quoteAt - 1);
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
