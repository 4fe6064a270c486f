package dev.millrace.storage.s3;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.api.Failures;
import dev.millrace.api.UnreachableException;
import dev.millrace.api.config.Secrets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** A client for one bucket, which reports failures as {@link IOException}s without secrets. */
record Bucket(String name, S3Client client, ObjectHeaders headers, S3Settings settings) {
    static final int NOT_FOUND = 404;
    static final int CONFLICT = 409;
    static final int PRECONDITION_FAILED = 412;
    static final int NOT_IMPLEMENTED = 501;

    /** The server has answered with an error. */
    static final class Refusal extends IOException {
        final int status;

        Refusal(String message, int status) {
            super(message);
            this.status = status;
        }
    }

    static String key(String path) {
        return path.startsWith("/") ? path.substring(1) : path;
    }

    /** Returns what the keys below a folder begin with. */
    static String prefix(String folder) {
        return key(folder.endsWith("/") ? folder : folder + "/");
    }

    String root() {
        return "s3://" + name;
    }

    /** Makes a request. The action is a verb for the message, such as {@code read}. */
    <T> T call(String action, String path, Function<S3Client, T> request) throws IOException {
        try {
            return request.apply(client);
        } catch (S3Exception e) {
            String code = requireNonNullElse(e.awsErrorDetails().errorCode(), "status " + e.statusCode());
            String reason = e.awsErrorDetails().errorMessage() == null
                    ? code
                    : code + ", " + e.awsErrorDetails().errorMessage();
            // A missing bucket has the status of a missing key, and must not pass for one.
            throw new Refusal(describe(action, path, reason), code.equals("NoSuchBucket") ? 0 : e.statusCode());
        } catch (SdkException | UncheckedIOException e) {
            throw new UnreachableException(describe(action, path, Failures.describe(e)), null);
        }
    }

    /** Works like {@link #call}, but gives nothing if the server answers with one of some statuses. */
    <T> Optional<T> tryCall(String action, String path, Function<S3Client, T> request, Set<Integer> expected)
            throws IOException {
        try {
            return Optional.of(call(action, path, request));
        } catch (Refusal e) {
            if (!expected.contains(e.status)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private String describe(String action, String path, String reason) {
        return "cannot " + action + " " + root() + path + ": " + Secrets.hide(reason, settings.secrets());
    }
}
