package dev.millrace.api;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** A configured component that can try what it will need, as {@code millrace check --connect} does. */
public interface Probe {
    /** How long one try may take. */
    Duration TIMEOUT = Duration.ofSeconds(8);

    /**
     * Tries its servers, paths and permissions. It changes nothing.
     *
     * @return what it found in order; empty if there is nothing to try
     */
    default Optional<String> probe() throws IOException {
        return Optional.empty();
    }
}
