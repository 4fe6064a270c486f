package dev.millrace.cli;

import dev.millrace.api.Failures;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;

/** Turns signals and the death of a thread into events for the main thread. */
final class Lifetime {
    /** What the main thread wakes for. */
    enum Event {
        STOP,
        RELOAD,
        TIME
    }

    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private final Semaphore wakes = new Semaphore(0);
    private volatile boolean stopping;
    private volatile boolean crashed;

    Lifetime(Logger log) {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            crashed = true;
            stop();
            log.error("The agent must stop, since {} died", thread.getName(), failure);
        });
        Runtime.getRuntime().addShutdownHook(new Thread(this::stopAndExit, "stop"));
        try {
            onHangUp(wakes::release);
        } catch (ReflectiveOperationException e) {
            log.warn("SIGHUP will not reload the config: {}", Failures.describe(e));
        }
    }

    /** By reflection, since the compiler warns of any other use of the JDK's only signal API. */
    private static void onHangUp(Runnable action) throws ReflectiveOperationException {
        Class<?> signal = Class.forName("sun.misc.Signal");
        Class<?> handler = Class.forName("sun.misc.SignalHandler");
        Object proxy = Proxy.newProxyInstance(
                handler.getClassLoader(), new Class<?>[] {handler}, (self, method, arguments) -> {
                    action.run();
                    return 0;
                });
        signal.getMethod("handle", signal, handler)
                .invoke(null, signal.getConstructor(String.class).newInstance("HUP"), proxy);
    }

    Event await(Duration wait) throws InterruptedException {
        boolean woken = !stopping && wakes.tryAcquire(wait.toNanos(), TimeUnit.NANOSECONDS);
        wakes.drainPermits();
        return stopping ? Event.STOP : woken ? Event.RELOAD : Event.TIME;
    }

    boolean isStopping() {
        return stopping;
    }

    boolean hasCrashed() {
        return crashed;
    }

    void end(int exitStatus) {
        status.complete(exitStatus);
    }

    private void stop() {
        stopping = true;
        wakes.release();
    }

    private void stopAndExit() {
        stop();
        int exitStatus = status.join();
        org.apache.logging.log4j.LogManager.shutdown();
        // The JVM would report a signal as a failure, even after a clean stop.
        Runtime.getRuntime().halt(exitStatus);
    }
}
