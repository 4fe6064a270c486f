package dev.millrace.sinks.files;

import dev.millrace.api.path.TemplateValues;
import java.time.Clock;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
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

    /** Selects the bucket of the event {@code from}, and returns the end of a run of events that share it. */
    int run(TemplateValues events, int from);

    /** The bucket that {@link #run} selected last. */
    Bucket bucket();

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

    /** Returns the buckets of some events, in the order of their first use. This changes the selected bucket. */
    default Set<Bucket> buckets(TemplateValues events) {
        Set<Bucket> buckets = new LinkedHashSet<>();
        for (int from = 0; from < events.size(); ) {
            from = run(events, from);
            buckets.add(bucket());
        }
        return buckets;
    }
}
