package dev.millrace.agent.selector;

import dev.millrace.api.config.ConfigException;
import java.util.List;

/** Shares a source's events out among its channels. */
public interface Selector {
    /**
     * The routing to a source's channels.
     *
     * @throws ConfigException if the selector names another channel
     */
    Routing among(List<String> channels);
}
