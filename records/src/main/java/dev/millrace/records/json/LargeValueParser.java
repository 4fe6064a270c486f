package dev.millrace.records.json;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import dev.millrace.api.JsonStrings;
import dev.millrace.api.page.Bytes;
import java.io.IOException;

/**
 * A parser over a large value, whose strings are taken from the value's own bytes. Jackson would hold a string as
 * characters twice over, which for one line at the size limit is a quarter of a small heap.
 */
final class LargeValueParser extends JsonParserDelegate {
    /** Values of up to this many bytes are read by Jackson alone. */
    static final int THRESHOLD = 64 << 10;

    private static final int HEX_DIGITS = 4;

    private final byte[] data;
    private final int from;
    private final int to;

    LargeValueParser(JsonParser parser, byte[] data, int from, int to) {
        super(parser);
        this.data = data;
        this.from = from;
        this.to = to;
    }

    /** Receives the bytes {@code [from, to)} of an array. */
    interface Receiver {
        void accept(byte[] bytes, int from, int to);
    }

    /** Gives the UTF-8 of the current string. Jackson still checks the string, when it moves past it. */
    void readString(Receiver receiver) throws IOException {
        int quote = from + (int) currentTokenLocation().getByteOffset();
        boolean hasEscapes = false;
        int end = quote + 1;
        for (; end < to && data[end] != '"'; end++) {
            if (data[end] == '\\') {
                hasEscapes = true;
                end += end + 1 < to && data[end + 1] == 'u' ? 1 + HEX_DIGITS : 1;
            }
        }
        if (end >= to) {
            throw new JsonParseException(this, "a string has no closing quote");
        }
        if (hasEscapes) {
            byte[] text = new byte[end - quote - 1];
            receiver.accept(text, 0, JsonStrings.unescape(data, quote, text, 0, Bytes::utf8));
        } else {
            receiver.accept(data, quote + 1, end);
        }
    }
}
