package dev.millrace.sinks.files;

import dev.millrace.api.path.TemplateValues;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Decides which events share a file, and what the file is called. Not thread-safe. */
public interface Layout {
    /**
     * The events that share an open file.
     *
     * @param folder an absolute path without a closing slash
     * @param stem the part of the file's name that depends on the events
     */
    record Bucket(String folder, String stem) {}

    /** Moves to the event {@code from}, and gives the end of a run of events that share its {@link #bucket()}. */
    int run(TemplateValues events, int from);

    Bucket bucket();

    /** The folder that holds all buckets. */
    String top();

    /** A name with a higher counter than any before it. */
    FileName nextName(Bucket bucket);

    /** What a file is called until it is finished. This may be its final name. */
    String inUseName(FileName name);

    /** Present if time partitions get a marker. */
    default Optional<Partitions> partitions() {
        return Optional.empty();
    }

    /** The folders that each hold a span of time. Times are in epoch milliseconds. */
    interface Partitions {
        /** The partition of an event, and when it is complete. */
        Partition of(TemplateValues events, int event);

        /** An event's time, or {@code HeaderValues.NO_NUMBER} if it has none. */
        long eventTime(TemplateValues events, int event);
    }

    /** It is complete once event time has reached {@code due}. */
    record Partition(String folder, long due) {}

    /** The buckets of some events, in the order of their first use. It moves the layout, as {@link #run} does. */
    default Set<Bucket> buckets(TemplateValues events) {
        Set<Bucket> buckets = new LinkedHashSet<>();
        for (int from = 0; from < events.size(); ) {
            from = run(events, from);
            buckets.add(bucket());
        }
        return buckets;
    }

    /** The files that would be begun for some events. */
    default List<String> places(String root, TemplateValues events) {
        return buckets(events).stream()
                .map(bucket -> root + bucket.folder() + "/" + nextName(bucket))
                .toList();
    }
}
