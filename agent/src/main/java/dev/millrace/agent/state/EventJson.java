package dev.millrace.agent.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.RawText;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Writes and reads an event as a line of JSON, with {@code headers} and {@code body}. What is not UTF-8 is in {@code headersBase64} and
 * {@code bodyBase64} instead.
 */
public final class EventJson {
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();
    private static final int VERSION = 1;

    /** The version of a line that has binary headers, which a reader of version 1 would take for text. */
    private static final int BINARY_VERSION = 2;

    private static final Set<String> VERSIONS = Set.of(Integer.toString(VERSION), Integer.toString(BINARY_VERSION));
    private static final String BINARY_HEADERS = "headersBase64";

    private EventJson() {}

    /** Writes each event as a line that begins with the format's version and some fields. The stream stays open. */
    public static void write(OutputStream out, Batch events, Map<String, String> fields) throws IOException {
        try (JsonGenerator json = JSON.createGenerator(out)
                .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
                .setRootValueSeparator(null)) {
            for (int i = 0; i < events.size(); i++) {
                Map<String, String> texts = new LinkedHashMap<>();
                Map<String, String> binaries = new LinkedHashMap<>();
                events.allHeadersOf(i).forEach((name, value) -> {
                    if (RawText.isBinary(value)) {
                        binaries.put(name, Base64.getEncoder().encodeToString(RawText.toUtf8(value)));
                    } else {
                        texts.put(name, value);
                    }
                });
                json.writeStartObject();
                json.writeNumberField("version", binaries.isEmpty() ? VERSION : BINARY_VERSION);
                writeFields(json, fields);
                writeObject(json, "headers", texts);
                if (!binaries.isEmpty()) {
                    writeObject(json, BINARY_HEADERS, binaries);
                }
                String text = events.text(i);
                byte[] body = events.body(i);
                if (Arrays.equals(text.getBytes(UTF_8), body)) {
                    json.writeStringField("body", text);
                } else {
                    json.writeBinaryField("bodyBase64", body);
                }
                json.writeEndObject();
                json.writeRaw('\n');
            }
        }
    }

    private static void writeObject(JsonGenerator json, String name, Map<String, String> fields) throws IOException {
        json.writeObjectFieldStart(name);
        writeFields(json, fields);
        json.writeEndObject();
    }

    private static void writeFields(JsonGenerator json, Map<String, String> fields) throws IOException {
        for (Map.Entry<String, String> field : fields.entrySet()) {
            json.writeStringField(field.getKey(), field.getValue());
        }
    }

    /** Adds the event of a line to a builder, and returns the line's other fields. */
    public static Map<String, String> read(String line, BatchBuilder events) throws IOException {
        Map<String, String> fields = new HashMap<>();
        Map<String, String> headers = new LinkedHashMap<>();
        try (JsonParser json = JSON.createParser(line.getBytes(UTF_8))) {
            for (JsonToken token; (token = json.nextToken()) != null; ) {
                if (!token.isScalarValue()) {
                    continue;
                }
                JsonStreamContext place = json.getParsingContext();
                if (place.getNestingDepth() <= 1) {
                    fields.put(json.currentName(), json.getText());
                } else if (BINARY_HEADERS.equals(place.getParent().getCurrentName())) {
                    headers.put(
                            json.currentName(),
                            RawText.fromUtf8(Base64.getDecoder().decode(json.getText())));
                } else {
                    headers.put(json.currentName(), json.getText());
                }
            }
            String body = fields.remove("body");
            String base64 = fields.remove("bodyBase64");
            if (!VERSIONS.contains(fields.getOrDefault("version", "")) || (body == null && base64 == null)) {
                throw new IOException("it needs \"version\": " + VERSION + " or " + BINARY_VERSION + ", and a body");
            }
            events.add(body != null ? body.getBytes(UTF_8) : Base64.getDecoder().decode(base64));
        } catch (JsonProcessingException | IllegalArgumentException e) {
            // The cause is left out, because it would quote the event.
            throw new IOException("it is not valid JSON");
        }
        headers.forEach(events::header);
        return fields;
    }
}
