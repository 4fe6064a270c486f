package dev.millrace.records.liquid;

import java.nio.file.Path;
import java.util.function.Supplier;

/**
 * A piece of a template's source.
 *
 * @param name the name of a tag; empty for the other kinds
 * @param text the literal text, or what stands in the braces after any name
 */
record Token(Kind kind, String name, String text, Path file, int line) {
    enum Kind {
        TEXT,
        RAW,
        OUTPUT,
        TAG
    }

    LiquidException error(String message) {
        return new LiquidException(file, line, message);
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
