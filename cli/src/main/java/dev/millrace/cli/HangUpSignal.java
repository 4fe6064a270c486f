package dev.millrace.cli;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Catches SIGHUP. The JVM cannot catch a signal that was ignored when it started, as under {@code nohup}, so the
 * launcher restores the default action. That action ends the process, which is why {@link #install} must run first.
 */
final class HangUpSignal {
    private static @Nullable Runnable listener;
    private static boolean pending;
    private static @Nullable String problem;

    private HangUpSignal() {}

    static synchronized void install() {
        if (!Signals.handle("HUP", HangUpSignal::received)) {
            problem = "the process was started with that signal ignored";
        }
    }

    /**
     * Runs an action for each signal, and at once if one has come already.
     *
     * @return why no signal will come, if that is so
     */
    static synchronized Optional<String> listen(Runnable action) {
        listener = action;
        if (pending) {
            action.run();
        }
        return Optional.ofNullable(problem);
    }

    private static synchronized void received() {
        if (listener == null) {
            pending = true;
        } else {
            listener.run();
        }
    }
}
