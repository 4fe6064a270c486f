package dev.millrace.simulator;

import static java.util.Objects.requireNonNull;

import dev.millrace.simulator.machine.Machine;
import dev.millrace.simulator.machine.Trace;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/**
 * The logging backend of a simulating JVM. It copies the agent's log into the trace, and reads it as an operator would. No
 * simulated fault destroys stored data, so a report of loss or damage is a broken promise or a false alarm.
 */
public final class AgentLog implements SLF4JServiceProvider {
    private static final List<String> ALARMS = List.of("Lost ", " lost", "damaged");

    /** The situation that each of these phrases proves. */
    private static final Map<String, String> PROOFS = Map.of(
            "at its last commit", "recovered file",
            "undelivered events for the next start", "saved backlog",
            "The unsaved events of channel", "rescued backlog",
            "takes no new events until", "channel without space",
            "Stopping without waiting longer", "stop without a hanging thread");

    private record Run(Machine machine, Trace trace) {}

    private static volatile @Nullable Run run;

    static void listen(Machine machine, Trace trace) {
        run = new Run(machine, trace);
    }

    private static void read(Run current, Level level, String message, @Nullable Throwable cause) {
        if (!current.machine().process().isAlive()) {
            return;
        }
        if (cause instanceof RuntimeException && !(cause instanceof UncheckedIOException)) {
            throw new AssertionError("a component failed through a bug: " + cause, cause);
        }
        if (level != Level.DEBUG) {
            current.trace().remark(() -> level + " " + message);
            if (ALARMS.stream().anyMatch(message::contains)) {
                current.machine().fail("the agent reports: " + message);
            }
            PROOFS.forEach((phrase, situation) -> {
                if (message.contains(phrase)) {
                    current.trace().provoked(situation);
                }
            });
        }
    }

    @Override
    public ILoggerFactory getLoggerFactory() {
        return name -> name.startsWith("dev.millrace") ? new Logger() : org.slf4j.helpers.NOPLogger.NOP_LOGGER;
    }

    @Override
    public IMarkerFactory getMarkerFactory() {
        return new BasicMarkerFactory();
    }

    @Override
    public MDCAdapter getMDCAdapter() {
        return new NOPMDCAdapter();
    }

    @Override
    public String getRequestedApiVersion() {
        return "2.0";
    }

    @Override
    public void initialize() {}

    private static final class Logger extends LegacyAbstractLogger {
        @Override
        protected void handleNormalizedLoggingCall(
                Level level, @Nullable Marker marker, String pattern, Object[] arguments, @Nullable Throwable cause) {
            read(requireNonNull(run), level, MessageFormatter.basicArrayFormat(pattern, arguments), cause);
        }

        @Override
        protected @Nullable String getFullyQualifiedCallerName() {
            return null;
        }

        @Override
        public boolean isTraceEnabled() {
            return false;
        }

        @Override
        public boolean isDebugEnabled() {
            return true;
        }

        @Override
        public boolean isInfoEnabled() {
            return true;
        }

        @Override
        public boolean isWarnEnabled() {
            return true;
        }

        @Override
        public boolean isErrorEnabled() {
            return true;
        }
    }
}
