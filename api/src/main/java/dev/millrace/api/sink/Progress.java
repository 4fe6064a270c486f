package dev.millrace.api.sink;

import java.util.List;

/**
 * What a sink needs in order to recover after a crash. It is committed atomically with the events that the sink took.
 *
 * <p>The value is opaque to the runtime and the channels, which store and return it unchanged. A sink keeps its own typed
 * record, and encodes it with a codec that can still decode each earlier version.
 *
 * @param format names the encoding and its version, as in {@code files/1}, and selects the {@link Finisher} that can read it
 * @param rows the encoded record
 */
public record Progress(String format, List<List<String>> rows) {
    /** The progress of a sink that has nothing to recover. */
    public static final Progress NONE = new Progress("", List.of());

    public Progress {
        rows = rows.stream().<List<String>>map(List::copyOf).toList();
    }
}
