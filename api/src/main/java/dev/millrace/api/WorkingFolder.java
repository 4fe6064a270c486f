package dev.millrace.api;

import java.nio.file.Path;

/**
 * The folder at which the relative paths of a config start. A cluster's executor has a working folder of its own, so there it
 * is set to that of the command.
 */
public final class WorkingFolder {
    public static final String PROPERTY = "millrace.working.folder";

    private WorkingFolder() {}

    /** Returns an absolute path without {@code .} and {@code ..}. */
    public static Path resolve(String path) {
        return Path.of(System.getProperty(PROPERTY, ""))
                .resolve(path)
                .toAbsolutePath()
                .normalize();
    }
}
