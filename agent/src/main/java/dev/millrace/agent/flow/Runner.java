package dev.millrace.agent.flow;

import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import java.time.Duration;
import java.util.List;

/**
 * A task of the agent with a thread of its own. The thread is never interrupted, because an interrupt would close the
 * file that it is writing.
 */
public abstract class Runner {
    /** Ends a runner, and with it the agent, for a reason that the user must act on. It has no stack trace. */
    public static final class Fatal extends RuntimeException {
        Fatal(String reason) {
            super(reason, null, false, false);
        }
    }

    final Scheduler scheduler;
    private final String role;
    private final String subject;
    private final Signal ended;

    /**
     * Creates a runner without starting it.
     *
     * @param role says what the runner does, for logs and thread dumps
     * @param subject identifies what the runner works on, among the runners with its role
     */
    Runner(Scheduler scheduler, String role, String subject) {
        this.scheduler = scheduler;
        this.role = role;
        this.subject = subject;
        ended = new Signal(scheduler);
    }

    abstract void run() throws InterruptedException;

    /** Names what this runner must have to itself. */
    String resource() {
        return toString();
    }

    /**
     * Starts the thread. It first waits for any of the stragglers that has the same {@link #resource}, because two such
     * runners would undo each other's work.
     */
    public final void startAfter(List<Runner> stragglers) {
        List<Runner> predecessors = stragglers.stream()
                .filter(other -> other.resource().equals(resource()))
                .toList();
        scheduler.start(toString(), () -> runAfter(predecessors));
    }

    public final boolean hasEnded() {
        return ended.isRaised();
    }

    /** Returns true once the runner has ended, or false at the deadline. */
    public final boolean join(Deadline deadline) throws InterruptedException {
        return ended.await(deadline.left());
    }

    @Override
    public final String toString() {
        return role + " " + subject;
    }

    private void runAfter(List<Runner> predecessors) {
        try {
            for (Runner predecessor : predecessors) {
                while (!predecessor.hasEnded()) {
                    predecessor.ended.await(Duration.ofDays(1));
                }
            }
            run();
        } catch (InterruptedException e) {
            throw new IllegalStateException(this + " was interrupted", e);
        } finally {
            ended.raise();
        }
    }
}
