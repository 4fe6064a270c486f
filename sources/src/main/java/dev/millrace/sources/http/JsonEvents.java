package dev.millrace.sources.http;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.Batches;
import dev.millrace.api.JsonStrings;
import dev.millrace.api.RawText;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Flume's JSON format: {@code [{"headers": {"name": "value"}, "body": "text"}]}.
 *
 * <p>The parser only checks the syntax and finds the strings. It is given each byte as one character, so its offsets are
 * byte offsets and no byte is wrong. {@link JsonStrings} then takes each string from the request's own bytes.
 */
final class JsonEvents {
    /** Flume's parser is lenient in these ways, so senders in use may rely on them. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(
                    JsonReadFeature.ALLOW_SINGLE_QUOTES,
                    JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES,
                    JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS,
                    JsonReadFeature.ALLOW_JAVA_COMMENTS)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .build();

    private static final String SHAPE =
            "send a JSON array such as [{\"headers\": {\"name\": \"value\"}, \"body\": \"text\"}]";

    private static final ByteBuffer BYTE_ORDER_MARK = UTF_8.encode("\ufeff");

    /** The bytes of heap that it takes, for a moment, to turn one byte of another charset into UTF-8. */
    private static final int TRANSCODING_COST = 6;

    private final byte[] bytes;
    private final int start;
    private final JsonParser json;

    private JsonEvents(byte[] bytes, int start, JsonParser json) {
        this.bytes = bytes;
        this.start = start;
        this.json = json;
    }

    /**
     * Reads a request, and overwrites it on the way. A wide Unicode charset is told from the bytes themselves.
     *
     * @throws IllegalArgumentException with what is wrong and where, but none of the content
     */
    static void parse(ByteBuffer request, Charset stated, Batches batches) {
        ByteBuffer utf8 = toUtf8(request, stated.name().startsWith("UTF-") ? unicodeForm(request) : stated, batches);
        int mark = BYTE_ORDER_MARK.remaining();
        if (utf8.remaining() >= mark && utf8.slice(0, mark).equals(BYTE_ORDER_MARK)) {
            utf8.position(mark);
        }
        int start = utf8.arrayOffset() + utf8.position();
        try (JsonParser json = JSON.createParser(new ByteCharacters(utf8))) {
            new JsonEvents(utf8.array(), start, json).readArray(batches);

        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("the JSON is broken" + where(e.getLocation()) + "; " + SHAPE, e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Detects UTF-16 and UTF-32. JSON begins with ASCII or a byte order mark, so the zeros in its first four bytes
     * identify the encoding.
     */
    private static Charset unicodeForm(ByteBuffer request) {
        if (request.remaining() < Integer.BYTES) {
            return UTF_8;
        }
        if (request.getShort(0) == 0 || request.getShort(2) == 0) {
            return Charset.forName(request.getShort(0) == 0 ? "UTF-32BE" : "UTF-32LE");
        }
        if (request.get(0) == 0 || request.get(0) == (byte) 0xfe) {
            return UTF_16BE;
        }
        return request.get(1) == 0 || request.get(0) == (byte) 0xff ? UTF_16LE : UTF_8;
    }

    private static ByteBuffer toUtf8(ByteBuffer request, Charset charset, Batches batches) {
        if (charset.equals(UTF_8)) {
            return request;
        }
        batches.reserve((long) TRANSCODING_COST * request.remaining());
        return ByteBuffer.wrap(RawText.encode(RawText.decode(request, charset).toString(), UTF_8));
    }

    private void readArray(Batches batches) throws IOException {
        expect(json.nextToken() == JsonToken.START_ARRAY);
        while (json.nextToken() != JsonToken.END_ARRAY) {
            readEvent(batches.current());
        }
        expect(json.nextToken() == null);
    }

    private void readEvent(BatchBuilder events) throws IOException {
        expect(json.currentToken() == JsonToken.START_OBJECT);
        Map<String, Supplier<ByteBuffer>> headers = new LinkedHashMap<>();
        Supplier<ByteBuffer> body = () -> ByteBuffer.allocate(0);
        for (String field; (field = json.nextFieldName()) != null; ) {
            JsonToken value = json.nextToken();
            if (value != JsonToken.VALUE_NULL && field.equals("body")) {
                body = scalar();
            } else if (value != JsonToken.VALUE_NULL && field.equals("headers")) {
                expect(value == JsonToken.START_OBJECT);
                readHeaders(headers);
            } else {
                json.skipChildren();
            }
        }
        events.add(body.get());
        headers.forEach((name, value) -> events.header(name, RawText.fromUtf8(value.get())));
    }

    private void readHeaders(Map<String, Supplier<ByteBuffer>> headers) throws IOException {
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            String name = name();
            if (json.nextToken() != JsonToken.VALUE_NULL) {
                headers.put(name, scalar());
            }
            if (headers.size() > BatchBuilder.MAX_HEADERS) {
                throw new IllegalArgumentException("an event has more than " + BatchBuilder.MAX_HEADERS + " headers"
                        + where(json.currentTokenLocation()));
            }
        }
    }

    private String name() throws IOException {
        String name = json.currentName();
        if (name.chars().allMatch(character -> character < 0x80)) {
            return name;
        }
        int at = tokenStart();
        return RawText.fromUtf8(
                bytes[at] == '"' || bytes[at] == '\''
                        ? unescapeInPlace(at)
                        : ByteBuffer.wrap(bytes, at, name.length()));
    }

    /**
     * Returns a supplier of the current value's bytes. Call it only once, and only after the parser has moved past the
     * value.
     */
    private Supplier<ByteBuffer> scalar() throws IOException {
        expect(json.currentToken().isScalarValue());
        if (json.currentToken() == JsonToken.VALUE_STRING) {
            int quote = tokenStart();
            return () -> unescapeInPlace(quote);
        }
        ByteBuffer literal = UTF_8.encode(json.getText());
        return () -> literal;
    }

    /** Overwrites a string with its own bytes, so the parser must have moved past it. */
    private ByteBuffer unescapeInPlace(int quoteAt) {
        int end = JsonStrings.unescape(bytes, quoteAt, bytes, quoteAt + 1, text -> text.getBytes(UTF_8));
        return ByteBuffer.wrap(bytes, quoteAt + 1, end - quoteAt - 1);
    }

    private int tokenStart() {
        return start + (int) json.currentTokenLocation().getCharOffset();
    }

    private void expect(boolean asItShouldBe) {
        if (!asItShouldBe) {
            throw new IllegalArgumentException(
                    "the JSON has another shape" + where(json.currentTokenLocation()) + "; " + SHAPE);
        }
    }

    /** Presents ASCII bytes unchanged and every other byte as a letter, which is valid even in an unquoted name. */
    private static final class ByteCharacters extends Reader {
        private final ByteBuffer bytes;

        ByteCharacters(ByteBuffer bytes) {
            this.bytes = bytes;
        }

        @Override
        public int read(char[] into, int from, int most) {
            int count = Math.min(most, bytes.remaining());
            for (int i = 0; i < count; i++) {
                byte next = bytes.get();
                into[from + i] = next < 0 ? 'é' : (char) next;
            }
            return count == 0 ? -1 : count;
        }

        @Override
        public void close() {}
    }

    private static String where(@Nullable JsonLocation location) {
        return location == null || location.getColumnNr() < 1
                ? ""
                : " at line " + location.getLineNr() + ", column " + location.getColumnNr();
    }
}
