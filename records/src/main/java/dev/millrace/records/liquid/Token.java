package dev.millrace.records.liquid;

import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Origin;
import java.util.function.Supplier;

/**
 * A piece of a template's source.
 *
 * @param name the name of a tag; empty for the other kinds
 * @param text the literal text, or what stands in the braces after any name
 */
record Token(Kind kind, String name, String text, Origin origin) {
    enum Kind {
        TEXT,
        RAW,
        OUTPUT,
        TAG
    }

    ConfigException error(String message) {
        return new ConfigException(origin, message);
    }

    /** Runs a step, and adds this token's file and line to any {@link IllegalArgumentException} from it. */
    <T> T locate(Supplier<T> step) {
        try {
            return step.get();
        } catch (IllegalArgumentException e) {
            throw error(String.valueOf(e.getMessage()));
        }
    }
}
