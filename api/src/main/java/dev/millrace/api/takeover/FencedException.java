package dev.millrace.api.takeover;

import java.io.IOException;

/** Another agent has fenced this writer, to take over a partition. It is routine: the sink is opened again at once. */
public final class FencedException extends IOException {
    public FencedException(String message) {
        super(message);
    }
}
