package dev.millrace.cli;

import java.lang.reflect.Proxy;

/** Handles signals through the JDK's only API for them. It uses reflection, because the compiler warns of direct use. */
final class Signals {
    private Signals() {}

    /**
     * Runs an action for each signal of a name, such as {@code TERM}, in place of the JVM's own handling.
     *
     * @return false if the signal cannot be caught, as when the process was started with it ignored
     */
    static boolean handle(String name, Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            Object proxy = Proxy.newProxyInstance(
                    handler.getClassLoader(), new Class<?>[] {handler}, (self, method, arguments) -> {
                        action.run();
                        return 0;
                    });
            Object before = signal.getMethod("handle", signal, handler)
                    .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
            return !handler.getField("SIG_IGN").get(null).equals(before);
        } catch (ReflectiveOperationException unavailable) {
            // This happens under -Xrs, which leaves signals to the operating system.
            return false;
        }
    }
}
