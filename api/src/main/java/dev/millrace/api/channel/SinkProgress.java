package dev.millrace.api.channel;

import dev.millrace.api.sink.Progress;
import java.io.IOException;
import java.util.Map;

/**
 * The {@link Progress} that a channel stores for each of its sinks, from which the sink recovers after a crash. {@link
 * SinkTransaction#commit} replaces it atomically with the removal of events. Thread-safe.
 */
public interface SinkProgress {
    /** Returns the latest progress by sink. A sink whose progress is {@link Progress#NONE} has no entry. */
    Map<String, Progress> all();

    /** Returns, by sink, the progress of each transaction that is {@linkplain SinkTransaction#prepare prepared}. */
    Map<String, Progress> prepared();

    /** Durably replaces a sink's progress, without committing the events that the sink has taken. */
    void store(String sink, Progress progress) throws IOException, InterruptedException;
}
