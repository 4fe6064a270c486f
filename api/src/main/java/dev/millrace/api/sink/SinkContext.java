package dev.millrace.api.sink;

import dev.millrace.api.Context;
import java.io.IOException;

/** What the runtime gives a sink. */
public interface SinkContext extends Context {
    /** Returns an ID for this sink and its channel that is unique across agents, and is safe in a file name. */
    String owner();

    /** Returns the progress that was stored last. */
    Progress progress();

    default Backlog backlog() {
        return Backlog.UNKNOWN;
    }

    /** Stores progress durably without committing any event. A sink uses it to log an intent before acting on it. */
    void record(Progress progress) throws IOException;
}
