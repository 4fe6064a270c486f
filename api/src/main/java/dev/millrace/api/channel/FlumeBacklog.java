package dev.millrace.api.channel;

import dev.millrace.api.Batch;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The events that a stopped Flume has left in the logs of its file channel, in the order in which they were put. Each log is a
 * stream whose offsets count bytes, so a channel's positions say what it has taken over. Reading changes none of Flume's files.
 * It is used by one thread at a time.
 */
public interface FlumeBacklog extends Closeable {
    /**
     * One of Flume's log files.
     *
     * @param number the number in its name, by which Flume's records refer to it
     * @param stream a name that no log with other content has
     * @param from the offset below which its events are left out
     * @param length where its records end, and its padding begins
     */
    record Log(Path file, int number, String stream, long from, long length) {}

    /** Opens backlogs. The plugin host provides this service, since it needs Flume's jars. */
    interface Opener {
        /**
         * Works out which events Flume had committed and not delivered.
         *
         * @param logs all logs of the channel, also the empty ones, in the order of their numbers
         * @param checkpointDirs where Flume's checkpoint may be; the first that belongs to these logs is used
         */
        FlumeBacklog open(List<Log> logs, List<Path> checkpointDirs, Listener listener) throws IOException;
    }

    /** Hears of what is wrong with Flume's files, in sentences for the operator. */
    interface Listener {
        /** Events may be repeated. */
        void warning(String message);

        /** Events are lost. Damage that hides how many counts as one. */
        void damage(String message, long events);
    }

    /** Counts the events that {@link #next} has yet to read. */
    long remaining();

    /**
     * Reads some events of one log. The spans of a log's batches reach its end, so a batch may have no events.
     *
     * @return null once every log has been read to its end
     */
    @Nullable
    Batch next(int maxEvents, long arrival) throws IOException;
}
