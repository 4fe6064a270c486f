package dev.millrace.sources.journald;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.millrace.api.Batch;
import dev.millrace.api.RawText;
import dev.millrace.api.page.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An entry of the journal.
 *
 * @param json the line that {@code journalctl} printed
 * @param fields the values of the wanted fields, as {@link RawText}. A field can have several.
 */
record JournalEntry(JournalCursor cursor, ByteBuffer json, Map<String, List<String>> fields) {
    private static final JsonFactory JSON = new JsonFactory();

    static JournalEntry parse(Batch lines, int line, Set<String> wanted) throws IOException {
        String cursor = "";
        Map<String, List<String>> fields = new HashMap<>();
        try (JsonParser json = JSON.createParser(lines.data(), lines.start(line), lines.length(line))) {
            json.nextToken();
            for (String name; (name = json.nextFieldName()) != null; ) {
                json.nextToken();
                if (name.equals("__CURSOR")) {
                    cursor = json.getText();
                }
                if (wanted.contains(name)) {
                    fields.put(name, values(json));
                } else {
                    json.skipChildren();
                }
            }
        } catch (JsonProcessingException e) {
            throw new IOException("journalctl printed a line that is not JSON", e);
        }
        return new JournalEntry(
                JournalCursor.parse(cursor),
                ByteBuffer.wrap(lines.data(), lines.start(line), lines.length(line)),
                fields);
    }

    /** Reads a string, an array of the bytes of a value that is not printable, or an array of several such values. */
    private static List<String> values(JsonParser json) throws IOException {
        if (!json.hasToken(JsonToken.START_ARRAY)) {
            return json.hasToken(JsonToken.VALUE_NULL) ? List.of() : List.of(json.getText());
        }
        List<String> values = new ArrayList<>();
        Bytes bytes = new Bytes(0);
        while (json.nextToken() != JsonToken.END_ARRAY) {
            if (json.hasToken(JsonToken.VALUE_NUMBER_INT)) {
                bytes.write(json.getIntValue());
            } else {
                values.addAll(values(json));
            }
        }
        return values.isEmpty() ? List.of(RawText.fromUtf8(bytes.toArray())) : values;
    }

    List<String> values(String field) {
        return fields.getOrDefault(field, List.of());
    }

    /** Returns a field's values joined by line feeds, or null if the entry lacks it. */
    @Nullable
    String text(String field) {
        List<String> values = values(field);
        return values.isEmpty() ? null : values.size() == 1 ? values.get(0) : String.join("\n", values);
    }
}
