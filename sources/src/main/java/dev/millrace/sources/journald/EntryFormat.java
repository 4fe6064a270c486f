package dev.millrace.sources.journald;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.RawText;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Turns entries into events.
 *
 * @param asJson whether a body is the whole entry, and not only its message. An entry without a message is always whole.
 * @param headers the field from which each header is copied
 */
record EntryFormat(boolean asJson, Map<String, String> headers) {
    private static final String MESSAGE = "MESSAGE";
    private static final String MICROSECONDS = "__REALTIME_TIMESTAMP";

    Stream<String> fields() {
        return Stream.concat(Stream.of(MESSAGE, MICROSECONDS), headers.values().stream());
    }

    Batch toBatch(List<JournalEntry> entries, long arrival) {
        BatchBuilder events = new BatchBuilder();
        long[] timestamps = new long[entries.size()];
        for (JournalEntry entry : entries) {
            String time = entry.text(MICROSECONDS);
            timestamps[events.size()] = time == null ? arrival : Long.parseLong(time) / 1000;
            String message = asJson ? null : entry.text(MESSAGE);
            events.add(message == null ? entry.json() : ByteBuffer.wrap(RawText.toUtf8(message)));
            headers.forEach((header, field) -> {
                String value = entry.text(field);
                if (value != null) {
                    events.header(header, value);
                }
            });
        }
        return events.build(arrival).withDefaultHeader("timestamp", HeaderValues.ofNumbers(timestamps));
    }
}
