package dev.millrace.api.source;

import java.io.IOException;

/**
 * A server says that another agent has taken this one's identity, as one with a copy of its state would. The source is
 * opened again as after any failure. If it soon meets the same, the agent stops.
 */
public final class DuplicateAgentException extends IOException {
    /** The message says what to do about it. */
    public DuplicateAgentException(String message) {
        super(message);
    }
}
