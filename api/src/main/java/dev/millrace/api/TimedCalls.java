package dev.millrace.api;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Runs blocking calls on a dedicated thread, with a timeout. A call that timed out may still take effect, so all later
 * calls are refused.
 */
public final class TimedCalls {
    private final String target;
    private final Duration timeout;
    private final ExecutorService thread;

    public TimedCalls(String target, Duration timeout) {
        this.target = target;
        this.timeout = timeout;
        this.thread = Executors.newSingleThreadExecutor(task -> Threads.daemon("calls to " + target, task));
    }

    /** A call without a result. */
    public interface Action {
        void run() throws IOException;
    }

    public <T> T get(Callable<T> call) throws IOException {
        if (thread.isShutdown()) {
            throw new IOException("the connection to " + target + " was given up");
        }
        Future<T> result = thread.submit(call);
        try {
            return timeout.isZero() ? result.get() : result.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        } catch (TimeoutException e) {
            thread.shutdownNow();
            throw new UnreachableException(target + " did not answer within " + timeout.toMillis() + " ms", null);
        } catch (InterruptedException e) {
            thread.shutdownNow();
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for " + target);
        }
    }

    public void run(Action action) throws IOException {
        get(() -> {
            action.run();
            return true;
        });
    }

    /** Cancels any running call, and runs a cleanup in the background, because the cleanup may hang too. */
    public void closeWith(Runnable last) {
        thread.shutdownNow();
        Threads.daemon("closing " + target, last).start();
    }
}
