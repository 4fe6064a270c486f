package dev.millrace.agent.selector;

import dev.millrace.api.config.ConfigException;
import java.util.List;

/** Decides which of a source's channels get each event. */
public interface Selector {
    /**
     * Applies the selector to a source's channels.
     *
     * @throws ConfigException if the selector names another channel
     */
    Routing among(List<String> channels);
}
