package dev.millrace.databases;

import dev.millrace.api.page.Bytes;
import dev.millrace.records.json.Json;
import java.util.regex.Pattern;

/** Converts PostgreSQL's text for an array or an hstore to JSON. It trusts the server to write that text correctly. */
final class PostgresJson {
    private static final Pattern NUMBER_TYPE = Pattern.compile("int[248]|float[48]|numeric|oid");

    private final String text;
    private final Bytes out = new Bytes(0);
    private int at;

    private PostgresJson(String text) {
        this.text = text;
    }

    /** Gives the JSON for an array or an hstore, and any other value as it is. */
    static String of(String typeName, String text) {
        // The driver qualifies a type that is outside the search path, as in "extensions"."hstore".
        String type = typeName.substring(typeName.lastIndexOf('.') + 1).replace("\"", "");
        if (type.equals("hstore")) {
            return new PostgresJson(text).hstore();
        }
        return type.startsWith("_") ? new PostgresJson(text).array(type.substring(1)) : text;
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
