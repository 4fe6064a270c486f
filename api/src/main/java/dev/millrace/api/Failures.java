package dev.millrace.api;

import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** Looks into exceptions, and describes them for an operator. */
public final class Failures {
    /** The limit ends a chain of causes that forms a loop. */
    private static final int MAX_CAUSES = 20;

    private static final int MAX_DESCRIBED = 6;

    private Failures() {}

    /** Returns a failure and then its causes, from the outermost to the innermost. */
    public static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
    }

    /** Returns one line with the messages of a failure and of its causes, without repeats and without a stack trace. */
    public static String describe(Throwable failure) {
        StringBuilder line = new StringBuilder();
        for (Throwable cause : causes(failure).limit(MAX_DESCRIBED).toList()) {
            String message = message(cause);
            boolean onlyWraps =
                    cause.getCause() != null && cause.getCause().toString().equals(cause.getMessage());
            if (!onlyWraps && line.indexOf(message) < 0) {
                line.append(line.isEmpty() ? "" : ": ").append(message);
            }
        }
        return KnownSecrets.hide(line.toString());
    }

    /**
     * Adds a path to the error of a write or a sync. The JDK names the file when it cannot be opened, but gives only the
     * system's words, such as "No space left on device", once it is open. Other failures are returned as they are.
     */
    public static IOException naming(Path path, IOException failure) {
        boolean isBare = failure.getClass() == IOException.class && failure.getCause() == null;
        return isBare ? new IOException(path + ": " + message(failure), failure) : failure;
    }

    private static String message(Throwable failure) {
        String message = Objects.requireNonNullElse(failure.getMessage(), "")
                .lines()
                .findFirst()
                .orElse("");
        boolean onlyNamesFile = failure instanceof FileSystemException e && e.getReason() == null;
        if (!message.isBlank() && !onlyNamesFile && !(failure instanceof UnknownHostException)) {
            return message;
        }
        String kind = failure.getClass().getSimpleName().replace("Exception", "");
        String words = kind.replaceAll("(?<=[a-z])(?=[A-Z])", " ").toLowerCase(Locale.ROOT);
        return message.isBlank() ? words : message + ": " + words;
    }
}
