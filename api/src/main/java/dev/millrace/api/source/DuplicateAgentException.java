package dev.millrace.api.source;

import java.io.IOException;

/**
 * A server reports that another agent uses this agent's identity, as happens when a state folder is copied. The runtime
 * reopens the source as after any failure, and stops the agent if the conflict soon recurs.
 */
public final class DuplicateAgentException extends IOException {
    /** The message must tell the user what to do. */
    public DuplicateAgentException(String message) {
        super(message);
    }
}
