package dev.millrace.cli;

import dev.millrace.api.Failures;
import dev.millrace.api.KnownSecrets;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.Marker;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.config.Property;
import org.apache.logging.log4j.core.impl.DefaultLogEventFactory;
import org.apache.logging.log4j.message.Message;
import org.apache.logging.log4j.message.SimpleMessage;
import org.jspecify.annotations.Nullable;

/**
 * Masks the {@link KnownSecrets} in every log event, whichever library logs it and whatever the user's log settings are.
 * {@code log4j2.component.properties} names this class.
 */
public final class MaskingLogEvents extends DefaultLogEventFactory {
    /** Stands in for an exception whose message holds a secret. */
    private static final class MaskedException extends Exception {
        MaskedException(Throwable original, @Nullable Throwable cause) {
            super(KnownSecrets.hide(original.toString()), cause);
            setStackTrace(original.getStackTrace());
        }
    }

    @Override
    public LogEvent createEvent(
            String logger,
            Marker marker,
            String caller,
            Level level,
            Message message,
            List<Property> properties,
            @Nullable Throwable failure) {
        return super.createEvent(logger, marker, caller, level, mask(message), properties, mask(failure));
    }

    @Override
    public LogEvent createEvent(
            String logger,
            Marker marker,
            String caller,
            StackTraceElement location,
            Level level,
            Message message,
            List<Property> properties,
            @Nullable Throwable failure) {
        return super.createEvent(logger, marker, caller, location, level, mask(message), properties, mask(failure));
    }

    private static Message mask(Message message) {
        String text = String.valueOf(message.getFormattedMessage());
        String safe = KnownSecrets.hide(text);
        return safe.equals(text) ? message : new SimpleMessage(safe);
    }

    private static @Nullable Throwable mask(@Nullable Throwable failure) {
        if (failure == null) {
            return null;
        }
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        if (KnownSecrets.hide(trace.toString()).equals(trace.toString())) {
            return failure;
        }
        List<Throwable> causes = Failures.causes(failure).toList();
        Throwable masked = null;
        for (int i = causes.size() - 1; i >= 0; i--) {
            masked = new MaskedException(causes.get(i), masked);
        }
        return masked;
    }
}
