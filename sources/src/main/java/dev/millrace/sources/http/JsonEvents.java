package dev.millrace.sources.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.Batches;
import dev.millrace.api.RawText;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Flume's JSON format: {@code [{"headers": {"name": "value"}, "body": "text"}]}. */
final class JsonEvents {
    /** Flume's parser is lenient in these ways, so senders in use may rely on them. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(
                    JsonReadFeature.ALLOW_SINGLE_QUOTES,
                    JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES,
                    JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS,
                    JsonReadFeature.ALLOW_JAVA_COMMENTS)
            .streamReadConstraints(com.fasterxml.jackson.core.StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .build();

    private static final String SHAPE =
            "send a JSON array such as [{\"headers\": {\"name\": \"value\"}, \"body\": \"text\"}]";

    private JsonEvents() {}

    /**
     * Reads a request. A byte order mark, or a wide Unicode charset, is told from the bytes themselves.
     *
     * @throws IllegalArgumentException with what is wrong and where, but none of the content
     */
    static List<Batch> parse(byte[] request, Charset charset, long arrival) {
        boolean narrow = charset.equals(UTF_8) && request.length > 1 && request[0] > 0 && request[1] > 0;
        try (JsonParser json = narrow || !charset.name().startsWith("UTF-")
                ? JSON.createParser(
                        RawText.decode(ByteBuffer.wrap(request), charset).toString())
                : JSON.createParser(request)) {
            expect(json, json.nextToken() == JsonToken.START_ARRAY);
            Batches batches = new Batches(arrival);
            while (json.nextToken() != JsonToken.END_ARRAY) {
                readEvent(json, batches.current());
            }
            expect(json, json.nextToken() == null);
            return batches.finish();
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("the JSON is broken" + where(e.getLocation()) + "; " + SHAPE, e);
        } catch (IOException e) {
            throw new IllegalArgumentException("the request is not text in its charset", e);
        }
    }

    private static void readEvent(JsonParser json, BatchBuilder events) throws IOException {
        expect(json, json.currentToken() == JsonToken.START_OBJECT);
        Map<String, String> headers = new LinkedHashMap<>();
        String body = "";
        for (String field; (field = json.nextFieldName()) != null; ) {
            JsonToken value = json.nextToken();
            if (value != JsonToken.VALUE_NULL && field.equals("body")) {
                expect(json, value.isScalarValue());
                body = json.getText();
            } else if (value != JsonToken.VALUE_NULL && field.equals("headers")) {
                expect(json, value == JsonToken.START_OBJECT);
                readHeaders(json, headers);
            } else {
                json.skipChildren();
            }
        }
        events.add(RawText.encode(body, UTF_8));
        headers.forEach(events::header);
    }

    private static void readHeaders(JsonParser json, Map<String, String> headers) throws IOException {
        for (String name; (name = json.nextFieldName()) != null; ) {
            expect(json, json.nextToken().isScalarValue());
            if (json.currentToken() != JsonToken.VALUE_NULL) {
                headers.put(name, json.getText());
            }
            if (headers.size() > BatchBuilder.MAX_HEADERS) {
                throw new IllegalArgumentException("an event has more than " + BatchBuilder.MAX_HEADERS + " headers"
                        + where(json.currentTokenLocation()));
            }
        }
    }

    private static void expect(JsonParser json, boolean asItShouldBe) {
        if (!asItShouldBe) {
            throw new IllegalArgumentException(
                    "the JSON has another shape" + where(json.currentTokenLocation()) + "; " + SHAPE);
        }
    }

    private static String where(@Nullable JsonLocation location) {
        return location == null || location.getColumnNr() < 1
                ? ""
                : " at line " + location.getLineNr() + ", column " + location.getColumnNr();
    }
}
