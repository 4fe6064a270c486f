package dev.millrace.kafka.producer;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;

/**
 * Tells the culprits among the records that one flush found unwritten.
 *
 * <p>Where a broker names the records at fault, the producer gives each of them an exception of its own, and tells the rest
 * of the batch that it was in a bad one. Where it names none, the batch shares one exception. In a transaction, the records
 * that were still waiting also get the batch's exception, whatever their topic.
 */
final class Refusals {
    // Kafka has no classes for these two exceptions, so only their messages tell them apart.
    private static final String IN_BAD_BATCH = "Failed to append record because it was part of a batch";
    private static final String OTHERS_WERE_NAMED = "One or more records have been rejected";

    private final IdentityHashMap<Exception, TopicState> firstTopics = new IdentityHashMap<>();
    private final Set<Exception> sharedByRecords = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<Exception> sharedByTopics = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Notes the exception of one record. Add all records before asking about any. */
    void add(Exception cause, TopicState topic) {
        TopicState first = firstTopics.putIfAbsent(cause, topic);
        if (first != null) {
            sharedByRecords.add(cause);
            if (!first.name().equals(topic.name())) {
                sharedByTopics.add(cause);
            }
        }
    }

    /** Whether the topic of the records that got this exception takes no records. */
    boolean blamesTopic(Exception cause) {
        return refusesTopic(cause) && !sharedByTopics.contains(cause);
    }

    /** Whether the record that got this exception is itself at fault. */
    boolean blamesRecord(Exception cause) {
        return refusesRecord(cause) && !sharedByRecords.contains(cause) && !says(cause, OTHERS_WERE_NAMED);
    }

    /** Whether a failure means that a record was not written, as opposed to one whose outcome is unknown. */
    static boolean isRefusal(Throwable cause) {
        return refusesRecord(cause) || refusesTopic(cause) || says(cause, IN_BAD_BATCH);
    }

    static boolean refusesTopic(Throwable cause) {
        return cause instanceof TopicAuthorizationException || cause instanceof InvalidTopicException;
    }

    private static boolean refusesRecord(Throwable cause) {
        return cause instanceof RecordTooLargeException
                || cause instanceof RecordBatchTooLargeException
                || cause instanceof InvalidRecordException
                || cause instanceof InvalidTimestampException;
    }

    private static boolean says(Throwable cause, String beginning) {
        return String.valueOf(cause.getMessage()).startsWith(beginning);
    }
}
