package dev.millrace.api.sink;

import dev.millrace.api.Context;
import dev.millrace.api.Span;
import dev.millrace.api.takeover.RecordScope;
import java.io.IOException;
import java.util.Optional;

/** What the runtime gives a sink. */
public interface SinkContext extends Context {
    /** Returns an ID for this sink and its channel that is unique across agents, and is safe in a file name. */
    String owner();

    /** Whose commit records the sink keeps. */
    default RecordScope scope() {
        return new RecordScope(agentId(), owner(), "", Optional.empty());
    }

    /**
     * The progress of a commit whose outcome at the destination is unknown. {@code Sink.open} must find it out and call
     * {@link #resolve} before it records anything. If it does not, the commit counts as failed.
     */
    default Optional<Progress> inDoubt() {
        return Optional.empty();
    }

    /** Ends the doubt durably. If the commit took effect, its progress becomes {@link #progress()}. */
    default void resolve(boolean tookEffect) throws IOException {}

    /** Says why the sink gives a weaker guarantee than it should. The runtime logs each change, and the monitors show the
     * reason. An empty reason takes it back. */
    default void degraded(String reason) {}

    /** Says before a commit that some events of a span gave no output, so that the commit record does not count them as written. */
    default void filtered(Span span, int events) {}

    /** Returns the progress that was stored last. */
    Progress progress();

    default Backlog backlog() {
        return Backlog.UNKNOWN;
    }

    /** Stores progress durably without committing any event. A sink uses it to log an intent before acting on it. */
    void record(Progress progress) throws IOException;
}
