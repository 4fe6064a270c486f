package dev.millrace.kafka;

import java.util.Map;
import java.util.Optional;

/**
 * How a record becomes an event.
 *
 * @param placeHeaders whether events get {@code timestamp}, {@code partition} and {@code offset}
 * @param copiedHeaders from the event's header to the record's
 */
public record RecordMapping(
        boolean flumeFormat, boolean placeHeaders, Optional<String> topicHeader, Map<String, String> copiedHeaders) {}
