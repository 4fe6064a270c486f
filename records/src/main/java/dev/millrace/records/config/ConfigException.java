package dev.millrace.records.config;

import com.typesafe.config.ConfigOrigin;
import dev.millrace.api.config.Problems;

/** A mistake in a config, with its file and line. Credentials in any URL that the message quotes are hidden. */
public final class ConfigException extends RuntimeException {
    public ConfigException(ConfigOrigin origin, String message) {
        super(new Problems.Problem(true, origin, Secrets.redact(message)).toString());
    }
}
