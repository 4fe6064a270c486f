package dev.millrace.agent.config;

import java.io.IOException;

/** Fetches the secret that a config refers to as <code>${FILTER['key']}</code>. */
public interface ConfigFilter {
    /**
     * Returns the value of a key.
     *
     * @throws IOException if there is none. The message must hold nothing that was fetched.
     */
    String fetch(String key) throws IOException;
}
