package dev.millrace.agent.state;

import java.io.IOException;
import java.nio.file.Path;

/** Another agent runs with the same agent id, from another copy of the state folder. */
final class CopyInUseException extends IOException {
    CopyInUseException(Path folder, String other) {
        super(folder + " and " + other + " are copies of one state folder, and an agent is running on " + other
                + ". Two agents with the same state would write events twice. Stop that one first, or give this one"
                + " an empty --state-dir");
    }
}
