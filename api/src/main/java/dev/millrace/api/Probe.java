package dev.millrace.api;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** A component that can test its access to external resources, for {@code millrace check --connect}. */
public interface Probe {
    /** The time limit for one connection attempt. */
    Duration TIMEOUT = Duration.ofSeconds(8);

    /**
     * Tests the component's servers, paths and permissions, without changing anything.
     *
     * @return a description of what works, or empty if there is nothing to test
     */
    default Optional<String> probe() throws IOException {
        return Optional.empty();
    }
}
