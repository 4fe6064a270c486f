package dev.millrace.api.sink;

import java.util.List;

/**
 * What a sink needs to clean up after a crash, committed together with the events that it took.
 *
 * @param format names the layout of the rows, and the {@link Finisher} that understands them
 */
public record Progress(String format, List<List<String>> rows) {
    /** Nothing to clean up. */
    public static final Progress NONE = new Progress("", List.of());

    public Progress {
        rows = rows.stream().<List<String>>map(List::copyOf).toList();
    }
}
