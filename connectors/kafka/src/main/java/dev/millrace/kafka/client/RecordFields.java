package dev.millrace.kafka.client;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.RawText;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Carries a record's key, headers and null value in the headers of an event, so that a sink can write them back unchanged.
 *
 * <p>An event's header has one value, which is never null. Where the record's header is repeated or null, the event's has
 * the last value that is not null, and an internal header lists them all. The list counts only for as long as no
 * interceptor has changed or removed the event's header.
 */
public final class RecordFields {
    private static final String KEY = "key";
    private static final String TOMBSTONE = Batch.INTERNAL + "tombstone";

    /** The prefix of the internal header that lists all values of a header, in Base64 and separated by commas. */
    private static final String VALUES = Batch.INTERNAL + "values:";

    private static final String NULL = "-";

    private RecordFields() {}

    /**
     * Sets the headers of the event that was added last.
     *
     * @param copiedHeaders from the event's header to the record's
     */
    public static void read(
            ConsumerRecord<ByteBuffer, ByteBuffer> record, Map<String, String> copiedHeaders, BatchBuilder events) {
        if (record.key() != null) {
            events.header(KEY, RawText.fromUtf8(record.key()));
        }
        if (record.value() == null) {
            events.header(TOMBSTONE, "true");
        }
        if (!copiedHeaders.isEmpty()) {
            copiedHeaders.forEach(
                    (name, kafkaName) -> readHeader(record.headers().headers(kafkaName), name, events));
        }
    }

    private static void readHeader(Iterable<Header> headers, String name, BatchBuilder events) {
        List<byte @Nullable []> values = new ArrayList<>(1);
        for (Header header : headers) {
            values.add(header.value());
        }
        String last = lastText(values);
        if (last != null) {
            events.header(name, last);
        }
        if (values.size() > (last == null ? 0 : 1)) {
            events.header(
                    VALUES + name,
                    values.stream()
                            .map(value ->
                                    value == null ? NULL : Base64.getEncoder().encodeToString(value))
                            .collect(Collectors.joining(",")));
        }
    }

    public static byte @Nullable [] key(Batch batch, int event) {
        String key = batch.header(KEY).text(event);
        return key == null ? null : RawText.toUtf8(key);
    }

    /** Whether the event was a record with a null value, and no interceptor has given it a body since. */
    public static boolean isTombstone(Batch batch, int event) {
        return batch.length(event) == 0 && batch.header(TOMBSTONE).has(event);
    }

    /** Adds an event's header to those of a record. */
    public static void writeHeader(Batch batch, int event, String name, String kafkaName, Headers headers) {
        String text = batch.header(name).text(event);
        String listed = batch.header(VALUES + name).text(event);
        List<byte @Nullable []> values = listed == null ? List.of() : parse(listed);
        if (Objects.equals(text, lastText(values))) {
            values.forEach(value -> headers.add(kafkaName, value));
        } else if (text != null) {
            headers.add(kafkaName, RawText.toUtf8(text));
        }
    }

    private static List<byte @Nullable []> parse(String listed) {
        List<byte @Nullable []> values = new ArrayList<>();
        try {
            for (String value : listed.split(",", -1)) {
                values.add(value.equals(NULL) ? null : Base64.getDecoder().decode(value));
            }
        } catch (IllegalArgumentException notWrittenByUs) {
            // Any sender can set a header of this name, and that must not stop the sink.
            values.clear();
        }
        return values;
    }

    private static @Nullable String lastText(List<byte @Nullable []> values) {
        for (int i = values.size() - 1; i >= 0; i--) {
            byte[] value = values.get(i);
            if (value != null) {
                return RawText.fromUtf8(value);
            }
        }
        return null;
    }
}
