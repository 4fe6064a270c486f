package dev.millrace.records.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.records.text.ByteSearch;
import dev.millrace.records.text.Numbers;
import java.io.IOException;
import java.io.StringWriter;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * JSON as compact text and as plain values: maps, lists, strings, numbers and booleans. A number keeps all its digits.
 * What is not JSON throws {@link BadValue}.
 */
public final class Json {
    static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            // Python writes NaN, and people leave a last comma. Neither is ambiguous.
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private Json() {}

    /** Reads the value that a parser is on. */
    interface Reading<T> {
        T from(JsonParser json) throws IOException;
    }

    /** Reads bytes that must be exactly one value. */
    static <T> T readWhole(byte[] data, int from, int to, Reading<T> reading) {
        try (JsonParser json = FACTORY.createParser(data, from, to - from)) {
            if (json.nextToken() == null) {
                throw new BadValue("there is no JSON value");
            }
            T result = reading.from(json);
            if (json.nextToken() != null) {
                throw new BadValue("more follows the JSON value");
            }
            return result;
        } catch (IOException e) {
            String why = e instanceof JsonProcessingException syntax ? syntax.getOriginalMessage() : "";
            throw new BadValue(
                    BadValue.quote(new String(data, from, to - from, UTF_8)) + " is not valid JSON: "
                            + why.replaceAll("(?s) \\((start marker|for |but|index).*|\\p{Cc}", ""),
                    "the value is not valid JSON");
        }
    }

    /** Returns the error for bytes that a {@link JsonScanner} has refused. Jackson has the better words for it. */
    public static BadValue whyInvalid(byte[] data, int from, int to) {
        try {
            readWhole(data, from, to, JsonParser::skipChildren);
            return BadValue.of(new String(data, from, to - from, UTF_8), "is not valid JSON");
        } catch (BadValue e) {
            return e;
        }
    }

    public static void compact(byte[] data, int from, int to, Bytes out) {
        compact(data, from, to, false, out);
    }

    /** Drops the blanks of a JSON text. Unlike {@link #compact}, it leaves each number as written: 1.10 stays 1.10. */
    public static String compactKeepingDigits(String text) {
        byte[] bytes = Bytes.utf8(text);
        Bytes out = new Bytes(bytes.length);
        compact(bytes, 0, bytes.length, true, out);
        return out.toString();
    }

    private static void compact(byte[] data, int from, int to, boolean keepsDigits, Bytes out) {
        JsonScanner json = new JsonScanner(true);
        json.reset(data, to);
        try {
            json.requireEnd(new JsonCompactor(json, keepsDigits).copy(json.skipBlanks(from), 0, out));
        } catch (JsonScanner.Malformed e) {
            throw whyInvalid(data, from, to);
        }
    }

    /** Whether a number is spelt NaN or Infinity, which JSON can hold only as strings. */
    private static boolean isNonFinite(String number) {
        return Character.isLetter(number.charAt(number.length() - 1));
    }

    /** Reads a JSON text as plain values. The maps and lists can be modified. */
    public static @Nullable Object parse(String text) {
        byte[] bytes = Bytes.utf8(text);
        return readWhole(
                        bytes,
                        0,
                        bytes.length,
                        json -> Optional.ofNullable(PlainValues.READER.<@Nullable Object>readValue(json)))
                .orElse(null);
    }

    /** Is a class of its own because databind takes over 100 ms to start, which only those who call {@link #parse} should pay. */
    private static final class PlainValues extends JsonDeserializer<Number> {
        static final ObjectReader READER = new ObjectMapper()
                .registerModule(new SimpleModule().addDeserializer(Number.class, new PlainValues()))
                .readerFor(Object.class);

        /** Reads a number as a long or a double if that keeps all its digits, and otherwise as a {@code BigDecimal}. */
        @Override
        public Number deserialize(JsonParser json, DeserializationContext context) throws IOException {
            if (json.currentToken() == JsonToken.VALUE_NUMBER_INT) {
                return json.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                        ? json.getDecimalValue()
                        : (Number) json.getLongValue();
            }
            return isNonFinite(json.getText()) || Numbers.fitsDouble(json.getText())
                    ? (Number) json.getDoubleValue()
                    : json.getDecimalValue();
        }
    }

    /**
     * Writes plain values as compact JSON, and any other object as a string. Stored digests are taken of this text, so it must
     * never change. Every load calls this method, so it does without databind.
     */
    public static String text(@Nullable Object plain) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = FACTORY.createGenerator(text)) {
            write(plain, json);
        } catch (IOException e) {
            throw new BadValue("the value is nested too deeply to be written as JSON");
        }
        return text.toString();
    }

    private static void write(@Nullable Object plain, JsonGenerator json) throws IOException {
        if (plain instanceof Map<?, ?> members) {
            json.writeStartObject();
            for (Map.Entry<?, ?> member : members.entrySet()) {
                json.writeFieldName(validText(member.getKey()));
                write(member.getValue(), json);
            }
            json.writeEndObject();
        } else if (plain instanceof List<?> items) {
            json.writeStartArray();
            for (Object item : items) {
                write(item, json);
            }
            json.writeEndArray();
        } else {
            json.writeObject(
                    plain == null || plain instanceof Boolean || plain instanceof Number ? plain : validText(plain));
        }
    }

    /** Refuses half of a surrogate pair, which Jackson would pass on. */
    private static String validText(@Nullable Object value) {
        return new String(Bytes.utf8(String.valueOf(value)), UTF_8);
    }

    public static void writeString(String text, Bytes out) {
        byte[] bytes = Bytes.utf8(text);
        writeString(bytes, 0, bytes.length, out);
    }

    /** Writes UTF-8 as a JSON string. */
    public static void writeString(byte[] data, int from, int to, Bytes out) {
        out.write('"');
        int plainFrom = from;
        for (int at; (at = ByteSearch.findJsonSpecial(data, plainFrom, to)) < to; plainFrom = at + 1) {
            out.write(data, plainFrom, at - plainFrom);
            writeEscape(data[at], out);
        }
        out.write(data, plainFrom, to - plainFrom);
        out.write('"');
    }

    private static void writeEscape(byte special, Bytes out) {
        int brief = "\"\\\b\f\n\r\t".indexOf(special);
        out.write('\\');
        if (brief >= 0) {
            out.write("\"\\bfnrt".charAt(brief));
        } else {
            out.write("u00" + HexFormat.of().toHexDigits(special));
        }
    }
}
