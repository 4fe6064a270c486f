package dev.millrace.api.sink;

import dev.millrace.api.Context;
import java.io.IOException;

/** What the runtime gives a sink. */
public interface SinkContext extends Context {
    /** Tells this sink on this channel from every other one, in any agent. Safe in a file name. */
    String owner();

    /** The progress stored last. */
    Progress progress();

    default Backlog backlog() {
        return Backlog.UNKNOWN;
    }

    /** Stores progress durably without committing any event, to announce something before doing it. */
    void record(Progress progress) throws IOException;
}
