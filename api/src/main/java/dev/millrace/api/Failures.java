package dev.millrace.api;

import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.util.Locale;
import java.util.Objects;

/** Turns exceptions into words for an operator. */
public final class Failures {
    private static final int MAX_CAUSES = 6;

    private Failures() {}

    /** One line: the messages of a failure and of its causes, without repeats and without a stack trace. */
    public static String describe(Throwable failure) {
        StringBuilder line = new StringBuilder();
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            String message = message(cause);
            boolean onlyWraps =
                    cause.getCause() != null && cause.getCause().toString().equals(cause.getMessage());
            if (!onlyWraps && line.indexOf(message) < 0) {
                line.append(line.isEmpty() ? "" : ": ").append(message);
            }
        }
        return line.toString();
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
