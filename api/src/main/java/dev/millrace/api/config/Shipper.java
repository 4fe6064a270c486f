package dev.millrace.api.config;

import java.io.IOException;
import java.nio.file.Path;

/** Sends local files to the executors of a cluster. */
public interface Shipper {
    /** Sends a file, or a folder with all that is in it. Returns its path relative to the folder in which executors get such files. */
    String ship(Path file) throws IOException;
}
