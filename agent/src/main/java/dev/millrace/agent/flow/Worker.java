package dev.millrace.agent.flow;

import dev.millrace.api.Deadline;
import java.util.concurrent.TimeUnit;

/** The one thread of a component. It is never interrupted, since that would close whatever file it is writing. */
public abstract class Worker {
    private final Thread thread;

    protected Worker(String name) {
        thread = new Thread(this::runToEnd, name);
        thread.setDaemon(true);
    }

    protected abstract void run() throws InterruptedException;

    public final void start() {
        thread.start();
    }

    /** Says whether the thread has ended by the deadline. */
    public final boolean join(Deadline deadline) throws InterruptedException {
        TimeUnit.NANOSECONDS.timedJoin(thread, deadline.left().toNanos());
        return !thread.isAlive();
    }

    @Override
    public final String toString() {
        return thread.getName();
    }

    private void runToEnd() {
        try {
            run();
        } catch (InterruptedException e) {
            throw new IllegalStateException(thread.getName() + " was interrupted", e);
        }
    }
}
