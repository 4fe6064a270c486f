package dev.millrace.sources.container;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.millrace.api.Batch;
import dev.millrace.api.page.Bytes;
import java.io.IOException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parses the lines of a container's log file. Each line may have either format. Not thread-safe. */
final class RecordParser {
    private static final JsonFactory JSON = new JsonFactory();
    private static final String STDOUT = "stdout";
    private static final String STDERR = "stderr";
    private static final byte[] STDOUT_FIELD = Bytes.utf8(" stdout ");
    private static final byte[] STDERR_FIELD = Bytes.utf8(" stderr ");
    private static final int SECONDS_END = "2026-01-01T00:00:00".length();
    private static final int MAX_TIME_LENGTH = "2026-01-01T00:00:00.123456789+00:00".length();
    private static final long NO_TIME = Long.MIN_VALUE;

    /** The last time that was parsed in full. Most records share its second, and differ only in the fraction. */
    private String lastTime = "";

    private String lastZone = "";
    private long lastSecond;

    /** Parses a line, whose positions in the batch are moved by {@code shift} in the record. */
    LogRecord parse(Batch lines, int line, int shift) {
        byte[] data = lines.data();
        int from = lines.start(line);
        int to = from + lines.length(line);
        LogRecord parsed = data[from] == '{' ? docker(data, from, to, shift) : cri(data, from, to, shift);
        return parsed != null
                ? parsed
                : new LogRecord(from + shift, to + 1 + shift, null, "", 0, false, data, from, to, Map.of());
    }

    /** Parses {@code TIME STREAM TAGS TEXT}. The first tag is P for a partial line, and F for a full one or its last part. */
    private @Nullable LogRecord cri(byte[] data, int from, int to, int shift) {
        int timeEnd = fieldEnd(data, from, Math.min(to, from + MAX_TIME_LENGTH));
        int tags = timeEnd + STDOUT_FIELD.length;
        if (tags >= to) {
            return null;
        }
        String stream = Arrays.equals(data, timeEnd, tags, STDOUT_FIELD, 0, STDOUT_FIELD.length)
                ? STDOUT
                : Arrays.equals(data, timeEnd, tags, STDERR_FIELD, 0, STDERR_FIELD.length) ? STDERR : null;
        int tagsEnd = fieldEnd(data, tags, to);
        boolean hasTag = (data[tags] == 'P' || data[tags] == 'F') && (tagsEnd == tags + 1 || data[tags + 1] == ':');
        String time = new String(data, from, timeEnd - from, ISO_8859_1);
        long millis = stream != null && hasTag ? millis(time) : NO_TIME;
        return millis == NO_TIME
                ? null
                : new LogRecord(
                        from + shift,
                        to + 1 + shift,
                        stream,
                        time,
                        millis,
                        data[tags] == 'P',
                        data,
                        Math.min(to, tagsEnd + 1),
                        to,
                        Map.of());
    }

    private static int fieldEnd(byte[] data, int from, int to) {
        int at = from;
        while (at < to && data[at] != ' ') {
            at++;
        }
        return at;
    }

    /** Parses an object of {@code log}, {@code stream}, {@code time} and perhaps {@code attrs}. A full line's log ends in a line feed. */
    private @Nullable LogRecord docker(byte[] data, int from, int to, int shift) {
        String log = null;
        String stream = null;
        String time = "";
        Map<String, String> attributes = Map.of();
        try (JsonParser json = JSON.createParser(data, from, to - from)) {
            json.nextToken();
            for (String name; (name = json.nextFieldName()) != null; ) {
                switch (name) {
                    case "log" -> log = text(json);
                    case "stream" -> stream = text(json);
                    case "time" -> time = text(json);
                    case "attrs" -> attributes = attributes(json);
                    // The object is not Docker's, and must keep all its fields.
                    default -> {
                        return null;
                    }
                }
            }
            if (json.nextToken() != null) {
                return null;
            }
        } catch (IOException malformed) {
            return null;
        }
        long millis = millis(time);
        if (log == null || millis == NO_TIME || !(STDOUT.equals(stream) || STDERR.equals(stream))) {
            return null;
        }
        byte[] text = log.getBytes(UTF_8);
        boolean isPartial = !log.endsWith("\n");
        return new LogRecord(
                from + shift,
                to + 1 + shift,
                STDOUT.equals(stream) ? STDOUT : STDERR,
                time,
                millis,
                isPartial,
                text,
                0,
                text.length - (isPartial ? 0 : 1),
                attributes);
    }

    private static String text(JsonParser json) throws IOException {
        String text = json.nextTextValue();
        if (text == null) {
            throw new JsonParseException(json, "expected a string");
        }
        return text;
    }

    private static Map<String, String> attributes(JsonParser json) throws IOException {
        if (json.nextToken() != JsonToken.START_OBJECT) {
            throw new JsonParseException(json, "expected an object");
        }
        Map<String, String> attributes = new LinkedHashMap<>();
        for (String name; (name = json.nextFieldName()) != null; ) {
            attributes.put(name, text(json));
        }
        return attributes;
    }

    /** Parses a time of RFC 3339, or returns {@link #NO_TIME}. */
    private long millis(String time) {
        if (time.length() <= SECONDS_END) {
            return NO_TIME;
        }
        int zone = SECONDS_END;
        int fraction = 0;
        if (time.charAt(zone) == '.') {
            zone++;
            for (int scale = 100; zone < time.length() && Character.isDigit(time.charAt(zone)); scale /= 10) {
                fraction += scale * Character.digit(time.charAt(zone++), 10);
            }
        }
        if (!time.regionMatches(0, lastTime, 0, SECONDS_END)
                || time.length() - zone != lastZone.length()
                || !time.endsWith(lastZone)) {
            try {
                lastSecond = OffsetDateTime.parse(time.substring(0, SECONDS_END) + time.substring(zone))
                        .toEpochSecond();
            } catch (DateTimeParseException malformed) {
                return NO_TIME;
            }
            lastTime = time;
            lastZone = time.substring(zone);
        }
        return lastSecond * 1000 + fraction;
    }
}
