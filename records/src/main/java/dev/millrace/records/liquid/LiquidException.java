package dev.millrace.records.liquid;

import java.nio.file.Path;

/** A mistake in a template, with the file and line of its tag. */
public final class LiquidException extends RuntimeException {
    private final transient Path file;
    private final int line;

    LiquidException(Path file, int line, String message) {
        super(message);
        this.file = file;
        this.line = line;
    }

    public Path file() {
        return file;
    }

    public int line() {
        return line;
    }
}
