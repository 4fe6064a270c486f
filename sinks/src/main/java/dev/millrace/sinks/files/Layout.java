package dev.millrace.sinks.files;

import dev.millrace.api.path.TemplateValues;
import dev.millrace.tables.Groups;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;

/** Decides which events share a file, and what the file is called. It is not thread-safe. */
public interface Layout {
    /** Makes the layout for one run of a sink. The operator makes a path absolute in the sink's store. */
    interface Factory {
        Layout create(UnaryOperator<String> absolute, boolean allowsColon, Clock clock);
    }

    /**
     * The key of the events that share an open file.
     *
     * @param folder an absolute path without a closing slash
     * @param stem the part of the file's name that depends on the events
     */
    record Bucket(String folder, String stem) {}

    /** Returns the bucket of an event. */
    Bucket select(TemplateValues events, int event);

    /** The folder that holds all buckets. */
    String baseFolder();

    /** The number of folders between the base folder and the first one that a header names, if a header names any. */
    default OptionalInt headerDepth() {
        return OptionalInt.empty();
    }

    /** Returns a final name with a higher counter than any before it. */
    FileName nextName(Bucket bucket);

    /** What a file is called until it is finished. This may be its final name. */
    String inUseName(FileName name);

    /** The time partitions, if they get markers. */
    default Optional<Markers.Partitions> partitions() {
        return Optional.empty();
    }

    /** Numbers the events from 0, so that those with the same number share a bucket.  */
    default int[] classify(TemplateValues events) {
        return new int[events.size()];
    }

    /** Returns the indexes of the events in each bucket, in order. The buckets come in the order of their first use. */
    default Map<Bucket, int[]> partition(TemplateValues events) {
        return Groups.of(classify(events), event -> select(events, event));
    }
}
