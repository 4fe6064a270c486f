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

/** Turns signals, requests to reload and the death of a thread into events for the main thread. */
final class Lifetime {
    /** What the main thread wakes for. */
    enum Event {
        STOP,
        RELOAD,
        TIME
    }

    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private final Semaphore wakes = new Semaphore(0);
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
        HangUpSignal.listen(wakes::release)
                .ifPresent(why -> log.warn("SIGHUP will not reload the config, since {}; use millrace reload", why));
    }

    /** Asks the main thread for a reload, and waits for it. Any other thread may call this. */
    ReloadResult reload() {
        CompletableFuture<ReloadResult> result = new CompletableFuture<>();
        reloadRequests.add(result);
        wakes.release();
        return result.join();
    }

    /** Takes the requests that a reload which begins now answers. */
    List<CompletableFuture<ReloadResult>> takeReloadRequests() {
        List<CompletableFuture<ReloadResult>> taken = new ArrayList<>();
        reloadRequests.drainTo(taken);
        return taken;
    }

    Event await(Duration wait) throws InterruptedException {
        boolean woken = !stopping && wakes.tryAcquire(wait.toNanos(), TimeUnit.NANOSECONDS);
        woken |= wakes.drainPermits() > 0;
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
