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
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.TimeoutException;

/** How a command ended, so that a scheduler knows whether to try again. The numbers are those of {@code sysexits.h}. */
enum ExitStatus {
    SUCCESS(0),
    FAILURE(1),
    BAD_DATA(65, BadDataException.class, BadValue.class),
    UNREACHABLE(
            69,
            UnreachableException.class,
            ConnectException.class,
            NoRouteToHostException.class,
            SocketTimeoutException.class,
            TimeoutException.class,
            UnknownHostException.class),
    BAD_CONFIG(78, ConfigException.class);

    private final int code;

    @SuppressWarnings("ImmutableEnumChecker") // It is made by List.of.
    private final List<Class<?>> causes;

    ExitStatus(int code, Class<?>... causes) {
        this.code = code;
        this.causes = List.of(causes);
    }

    /** A failure that is unreachable at bottom is that, whatever it was wrapped in. Otherwise the outermost cause decides. */
    static ExitStatus of(Throwable failure) {
        List<ExitStatus> found = Failures.causes(failure)
                .flatMap(cause -> Stream.of(values()).filter(status -> status.isCausedBy(cause)))
                .toList();
        return found.contains(UNREACHABLE)
                ? UNREACHABLE
                : found.stream().findFirst().orElse(FAILURE);
    }

    private boolean isCausedBy(Throwable cause) {
        return causes.stream().anyMatch(type -> type.isInstance(cause));
    }

    int code() {
        return code;
    }

    /** Its name in a report, such as {@code bad_data}. */
    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
