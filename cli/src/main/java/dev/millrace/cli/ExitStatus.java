package dev.millrace.cli;

import dev.millrace.api.Failures;
import dev.millrace.api.UnreachableException;
import dev.millrace.api.config.ConfigException;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.BadValue;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.List;

/** How a command ended, so that a scheduler knows whether to try again. The numbers are those of {@code sysexits.h}. */
enum ExitStatus {
    SUCCESS(0),
    FAILURE(1),
    BAD_DATA(65),
    UNREACHABLE(69),
    NOT_YET(75),
    BAD_CONFIG(78);

    private final int code;

    ExitStatus(int code) {
        this.code = code;
    }

    /** An unreachable server anywhere among the causes decides. Otherwise the outermost known cause does. */
    static ExitStatus of(Throwable failure) {
        List<ExitStatus> found = Failures.causes(failure)
                .map(ExitStatus::classify)
                .filter(status -> status != FAILURE)
                .toList();
        return found.contains(UNREACHABLE) ? UNREACHABLE : found.isEmpty() ? FAILURE : found.get(0);
    }

    private static ExitStatus classify(Throwable cause) {
        if (cause instanceof UnreachableException
                || cause instanceof ConnectException
                || cause instanceof NoRouteToHostException
                || cause instanceof SocketTimeoutException
                || cause instanceof UnknownHostException) {
            return UNREACHABLE;
        }
        boolean badData = cause instanceof BadDataException || cause instanceof BadValue;
        return badData ? BAD_DATA : cause instanceof ConfigException ? BAD_CONFIG : FAILURE;
    }

    int code() {
        return code;
    }
}
