package dev.millrace.sources.container;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One line of a container's log file.
 *
 * @param start where the line begins, counted from a point that the caller chooses
 * @param end where the next line begins
 * @param stream {@code stdout} or {@code stderr}, or null if the line is malformed. Its text is then the whole line.
 * @param time the time as the runtime wrote it
 * @param isPartial whether the container's line goes on in the stream's next record
 * @param data holds the text at {@code [from, to)}, without a line feed
 * @param attributes the tag, labels and variables that Docker was told to log
 */
@SuppressWarnings("ArrayRecordComponent") // Records are never compared.
record LogRecord(
        int start,
        int end,
        @Nullable String stream,
        String time,
        long millis,
        boolean isPartial,
        byte[] data,
        int from,
        int to,
        Map<String, String> attributes) {}
