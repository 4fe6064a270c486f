package dev.millrace.agent.flow;

import dev.millrace.api.Deadline;
import dev.millrace.api.Threads;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The one thread of a component. It is never interrupted, since that would close whatever file it is writing. */
public abstract class Worker {
    /** Ends a worker, and with it the agent, for a reason that the user must act on. It has no stack trace. */
    public static final class Fatal extends RuntimeException {
        Fatal(String reason) {
            super(reason, null, false, false);
        }
    }

    private final Thread thread;
    private List<Worker> predecessors = List.of();

    protected Worker(String name) {
        thread = Threads.daemon(name, this::runToEnd);
    }

    protected abstract void run() throws InterruptedException;

    /** It begins its work once those of the others that have its name have ended, since they would undo each other's. */
    public final void startAfter(List<Worker> others) {
        predecessors = others.stream()
                .filter(other -> other.toString().equals(toString()))
                .toList();
        thread.start();
    }

    public final boolean hasEnded() {
        return !thread.isAlive();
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
            for (Worker other : predecessors) {
                other.thread.join();
            }
            run();
        } catch (InterruptedException e) {
            throw new IllegalStateException(thread.getName() + " was interrupted", e);
        }
    }
}
