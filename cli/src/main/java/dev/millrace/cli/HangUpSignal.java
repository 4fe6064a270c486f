package dev.millrace.cli;

import dev.millrace.api.Failures;
import java.lang.reflect.Proxy;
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

    /** Uses reflection, since the compiler warns of any other use of the JDK's only signal API. */
    static synchronized void install() {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            Object proxy = Proxy.newProxyInstance(
                    handler.getClassLoader(), new Class<?>[] {handler}, (self, method, arguments) -> {
                        received();
                        return 0;
                    });
            Object before = signal.getMethod("handle", signal, handler)
                    .invoke(null, signal.getConstructor(String.class).newInstance("HUP"), proxy);
            if (handler.getField("SIG_IGN").get(null).equals(before)) {
                problem = "the process was started with that signal ignored";
            }
        } catch (ReflectiveOperationException e) {
            problem = Failures.describe(e);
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
