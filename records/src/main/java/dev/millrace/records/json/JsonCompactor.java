package dev.millrace.records.json;

import dev.millrace.api.page.Bytes;
import dev.millrace.records.text.ByteSearch;
import dev.millrace.records.text.Numbers;

/** Copies JSON without its blanks, with one spelling for each string. NaN and Infinity become strings. Not thread-safe. */
final class JsonCompactor {
    private final JsonScanner json;
    private final boolean keepsDigits;
    private final Bytes unescaped = new Bytes(0);

    /** Unless it keeps digits, it writes a fraction that a double holds as Java does, and as Embulk therefore does. */
    JsonCompactor(JsonScanner json, boolean keepsDigits) {
        this.json = json;
        this.keepsDigits = keepsDigits;
    }

    /** Appends the value that begins at an index of the scanner's bytes, and returns its end. */
    int copy(int at, int depth, Bytes out) {
        byte first = json.peek(at);
        if (first == '{' || first == '[') {
            return copyContainer(at, depth, out);
        }
        if (first == '"') {
            return copyString(at, out);
        }
        int end = json.valueEnd(at, depth);
        if (first == 't' || first == 'f' || first == 'n') {
            out.write(json.data(), at, end - at);
        } else {
            copyNumber(json.data(), at, end, out);
        }
        return end;
    }

    private int copyContainer(int opening, int depth, Bytes out) {
        boolean isObject = json.peek(opening) == '{';
        out.write(json.peek(opening));
        int empty = out.size();
        for (int at = json.first(opening, depth); at != JsonScanner.END; at = json.next(opening, at)) {
            if (out.size() > empty) {
                out.write(',');
            }
            if (isObject) {
                at = json.afterName(copyString(at, out));
                out.write(':');
            }
            at = copy(at, depth + 1, out);
        }
        out.write(isObject ? '}' : ']');
        return json.afterClosing();
    }

    private int copyString(int opening, Bytes out) {
        int end = json.stringEnd(opening);
        if (json.wasEscaped()) {
            unescaped.reset();
            json.unescape(opening, end, unescaped);
            Json.writeString(unescaped.data(), 0, unescaped.size(), out);
        } else {
            out.write(json.data(), opening, end - opening);
        }
        return end;
    }

    private void copyNumber(byte[] data, int from, int to, Bytes out) {
        if (Character.isLetter(data[to - 1])) {
            Json.writeString(data, from, to, out);
        } else if (!keepsDigits
                && ByteSearch.find(data, from, to, (byte) '.', (byte) 'e', (byte) 'E') < to
                && Numbers.fitsDouble(data, from, to)) {
            Numbers.writeDouble(Numbers.parseDouble(data, from, to), out);
        } else {
            out.write(data, from, to - from);
        }
    }
}
