package dev.millrace.api.config;

import java.nio.file.Path;

/**
 * The place in a config where a value or a problem is.
 *
 * @param line counts from 1, and is 0 for the file as a whole
 */
public record Origin(String file, int line) {
    /** The origin of values that the program made, such as defaults and guesses. */
    public static final Origin GENERATED = of("generated config");

    public static Origin of(String file) {
        return new Origin(file, 0);
    }

    public static Origin of(Path file) {
        return of(file.toString());
    }

    public Origin atLine(int number) {
        return new Origin(file, number);
    }

    @Override
    public String toString() {
        return line > 0 ? file + ":" + line : file;
    }
}
