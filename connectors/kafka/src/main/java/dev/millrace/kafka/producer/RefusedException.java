package dev.millrace.kafka.producer;

import dev.millrace.api.Failures;
import java.io.IOException;
import java.util.Optional;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.apache.kafka.common.errors.UnsupportedForMessageFormatException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.protocol.Errors;

/** Transactions cannot be used, and trying again will not help. The message says why, and what to change. */
final class RefusedException extends IOException {
    RefusedException(String reason) {
        super(reason);
    }

    /** Returns the refusal that a failed call shows. An outage shows none. */
    static Optional<RefusedException> in(IOException failure, String transactionalId) {
        return Failures.causes(failure)
                .flatMap(cause -> reason(cause, transactionalId).stream())
                .findFirst()
                .map(RefusedException::new);
    }

    private static Optional<String> reason(Throwable cause, String transactionalId) {
        if (cause instanceof RefusedException) {
            return Optional.ofNullable(cause.getMessage());
        } else if (cause instanceof TransactionalIdAuthorizationException) {
            return Optional.of("this user has no WRITE permission on the transactional id " + transactionalId);
        } else if (cause instanceof GroupAuthorizationException) {
            return Optional.of(
                    "this user has no READ permission on the groups that begin with " + RecordLocation.PREFIX);
        } else if (cause instanceof UnsupportedVersionException
                || cause instanceof UnsupportedForMessageFormatException) {
            return Optional.of("the brokers do not support transactions");
        } else if (reports(cause, Errors.TOPIC_AUTHORIZATION_FAILED)) {
            return Optional.of(
                    "this user has no READ permission on the topic, which Kafka demands for a commit record");
        } else if (reports(cause, Errors.INVALID_TRANSACTION_TIMEOUT)) {
            return Optional.of(
                    "the producer's transaction.timeout.ms is above the brokers' transaction.max.timeout.ms");
        } else if (reports(cause, Errors.OFFSET_METADATA_TOO_LARGE)) {
            return Optional.of("the brokers' offset.metadata.max.bytes is below " + CommitRecord.MAX_PART);
        } else if (reports(cause, Errors.INVALID_REQUEST) || reports(cause, Errors.POLICY_VIOLATION)) {
            return Optional.of("the brokers refuse them: " + Failures.describe(cause));
        }
        return Optional.empty();
    }

    /** The producer gives the errors that it does not expect as a plain exception, with the error's text. */
    private static boolean reports(Throwable cause, Errors error) {
        return String.valueOf(cause.getMessage()).endsWith(error.message());
    }
}
