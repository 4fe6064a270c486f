package dev.millrace.records.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import java.util.regex.Pattern;

/** Converts between JSON and PostgreSQL's text for an array or an hstore. It trusts the server to write that text correctly. */
public final class PostgresJson {
    private static final Pattern NUMBER_TYPE = Pattern.compile("int[248]|float[48]|numeric|oid");

    private final String text;
    private final Bytes out = new Bytes(0);
    private int at;

    private PostgresJson(String text) {
        this.text = text;
    }

    /** Gives the JSON for an array or an hstore, and any other value as it is. */
    public static String of(String typeName, String text) {
        // The driver qualifies a type that is outside the search path, as in "extensions"."hstore".
        String type = typeName.substring(typeName.lastIndexOf('.') + 1).replace("\"", "");
        if (type.equals("hstore")) {
            return new PostgresJson(text).hstore();
        }
        return type.startsWith("_") ? new PostgresJson(text).array(type.substring(1)) : text;
    }

    /** Appends the text of the array that some valid JSON stands for. An object in it becomes one element. */
    public static void toArray(byte[] data, int from, int to, Bytes out) {
        JsonScanner json = new JsonScanner(true);
        json.reset(data, to);
        if (json.peek(from) != '[') {
            throw BadValue.of(
                    new String(data, from, to - from, UTF_8), "is not a list, so it does not fit an array column");
        }
        writeElement(json, from, out);
    }

    private static int writeElement(JsonScanner json, int from, Bytes out) {
        if (json.peek(from) == '[') {
            out.write('{');
            int empty = out.size();
            for (int at = json.first(from, 0); at != JsonScanner.END; at = json.next(from, at)) {
                out.write(out.size() > empty ? "," : "");
                at = writeElement(json, at, out);
            }
            out.write('}');
            return json.afterClosing();
        }
        int end = json.valueEnd(from, 0);
        Bytes value = new Bytes(0);
        if (json.peek(from) == '"') {
            json.unescape(from, end, value);
        } else {
            value.write(json.data(), from, end - from);
        }
        out.write(
                json.peek(from) == 'n'
                        ? "NULL"
                        : '"' + value.toString().replace("\\", "\\\\").replace("\"", "\\\"") + '"');
        return end;
    }

    /** Gives the JSON for an array, with each element as a string. */
    static String ofTextArray(String text) {
        try {
            return new PostgresJson(text).array("text");
        } catch (IndexOutOfBoundsException e) {
            throw BadValue.of(text, "is not an array");
        }
    }

    /** Reads {@code {{1,2},{3,NULL}}}. Bounds before it, as in {@code [0:1]={1,2}}, have no place in JSON. */
    private String array(String elementType) {
        char delimiter = elementType.equals("box") ? ';' : ',';
        boolean numbers = NUMBER_TYPE.matcher(elementType).matches();
        at = text.indexOf('{');
        while (at < text.length()) {
            char next = text.charAt(at);
            if (next == '{' || next == '}' || next == delimiter) {
                out.write(next == '{' ? '[' : next == '}' ? ']' : ',');
                at++;
                continue;
            }
            String element = next == '"' ? quoted() : bare(delimiter);
            if (next != '"' && element.equals("NULL")) {
                out.write("null");
            } else if (elementType.equals("bool")) {
                out.write(Boolean.toString(element.equals("t")));
            } else if (elementType.equals("hstore")) {
                out.write(of(elementType, element));
            } else if (elementType.startsWith("json")
                    || (numbers && Character.isDigit(element.charAt(element.length() - 1)))) {
                out.write(element);
            } else {
                Json.writeString(element, out);
            }
        }
        return out.toString();
    }

    /** Reads {@code "a"=>"1", "b"=>NULL}. */
    private String hstore() {
        out.write('{');
        while (at < text.length()) {
            Json.writeString(quoted(), out);
            out.write(':');
            at += "=>".length();
            if (text.charAt(at) == '"') {
                Json.writeString(quoted(), out);
            } else {
                out.write("null");
                at += "NULL".length();
            }
            if (at < text.length()) {
                out.write(',');
                at += ", ".length();
            }
        }
        out.write('}');
        return out.toString();
    }

    private String quoted() {
        StringBuilder value = new StringBuilder();
        for (at++; text.charAt(at) != '"'; at++) {
            at += text.charAt(at) == '\\' ? 1 : 0;
            value.append(text.charAt(at));
        }
        at++;
        return value.toString();
    }

    private String bare(char delimiter) {
        int start = at;
        while (text.charAt(at) != delimiter && text.charAt(at) != '}') {
            at++;
        }
        return text.substring(start, at);
    }
}
