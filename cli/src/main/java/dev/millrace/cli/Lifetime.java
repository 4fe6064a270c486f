package dev.millrace.cli;

import dev.millrace.agent.flow.Runner;
import dev.millrace.agent.monitor.ReloadResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;

/** Turns signals, requests to reload and the death of a thread into wake-ups of the main thread. */
final class Lifetime {
    /** Wakes the main thread. It is static because SIGHUP can come before there is an instance. */
    private static final Semaphore WAKE_UPS = new Semaphore(0);

    private static boolean hangUpIgnored;

    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private final BlockingQueue<CompletableFuture<ReloadResult>> reloadRequests = new LinkedBlockingQueue<>();
    private volatile boolean stopping;
    private volatile boolean crashed;

    Lifetime(Logger log) {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            crashed = true;
            stop();
            if (failure instanceof Runner.Fatal) {
                log.error("The agent must stop: {}", failure.getMessage());
            } else {
                log.error("The agent must stop, since {} died", thread.getName(), failure);
            }
        });
        // The JVM's own handling would begin its shutdown, during which Chronicle cannot open a file channel's first
        // segment.
        Signals.handle("TERM", this::stop);
        Signals.handle("INT", this::stop);
        Runtime.getRuntime().addShutdownHook(new Thread(this::stopAndExit, "stop"));
        if (hangUpIgnored) {
            log.warn(
                    "SIGHUP will not reload the config, since the process was started with that signal ignored; use millrace reload");
        }
    }

    /**
     * Makes SIGHUP ask for a reload. The JVM cannot catch a signal that was ignored when it started, as under {@code
     * nohup}, so the launcher restores the default action. That action ends the process, so this must be called early.
     */
    static void catchHangUp() {
        hangUpIgnored = !Signals.handle("HUP", WAKE_UPS::release);
    }

    /** Asks the main thread for a reload, and waits for it. Any other thread may call this. */
    ReloadResult reload() {
        CompletableFuture<ReloadResult> result = new CompletableFuture<>();
        reloadRequests.add(result);
        WAKE_UPS.release();
        return result.join();
    }

    /** Takes the waiting requests. A reload that begins now answers them all. */
    List<CompletableFuture<ReloadResult>> takeReloadRequests() {
        List<CompletableFuture<ReloadResult>> taken = new ArrayList<>();
        reloadRequests.drainTo(taken);
        return taken;
    }

    /** Waits for a request to reload or to stop, and returns whether one came. */
    boolean await(Duration wait) throws InterruptedException {
        boolean woken = WAKE_UPS.tryAcquire(wait.toNanos(), TimeUnit.NANOSECONDS);
        return WAKE_UPS.drainPermits() > 0 || woken;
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
        WAKE_UPS.release();
    }

    private void stopAndExit() {
        stop();
        int exitStatus = status.join();
        org.apache.logging.log4j.LogManager.shutdown();
        // The JVM would report a signal as a failure, even after a clean stop.
        Runtime.getRuntime().halt(exitStatus);
    }
}
