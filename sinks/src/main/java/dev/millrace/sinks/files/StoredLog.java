package dev.millrace.sinks.files;

import dev.millrace.api.takeover.Delivery;
import java.util.List;

/** A session's log as it was read. That of a session that has not been fenced may have grown since. */
record StoredLog(Session session, boolean isSealed, SessionState state) {
    FileProgress progress() {
        return state.last().progress();
    }

    List<Delivery> deliveries() {
        return state.deliveries();
    }
}
