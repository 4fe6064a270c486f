package dev.millrace.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.slf4j.Logger;

/** Turns SIGTERM, Ctrl-C and the death of a thread into an orderly stop on the main thread. */
final class Lifetime {
    private final CountDownLatch stop = new CountDownLatch(1);
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private volatile boolean crashed;

    Lifetime(Logger log) {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            crashed = true;
            stop.countDown();
            log.error("The agent must stop, since {} died", thread.getName(), failure);
        });
        Runtime.getRuntime().addShutdownHook(new Thread(this::stopAndExit, "stop"));
    }

    void awaitStop() throws InterruptedException {
        stop.await();
    }

    boolean hasCrashed() {
        return crashed;
    }

    void end(int exitStatus) {
        status.complete(exitStatus);
    }

    private void stopAndExit() {
        stop.countDown();
        int exitStatus = status.join();
        org.apache.logging.log4j.LogManager.shutdown();
        // The JVM would report a signal as a failure, even after a clean stop.
        Runtime.getRuntime().halt(exitStatus);
    }
}
