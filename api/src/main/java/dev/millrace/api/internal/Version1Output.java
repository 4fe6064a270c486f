package dev.millrace.api.internal;

import dev.millrace.api.load.Data;
import java.util.Optional;

/**
 * A built-in output that helps the loader to read the journals and resume files of format version 1. Those files name the
 * destination differently, and hold no proof of a commit.
 */
public interface Version1Output {
    /** The loader adds this key to each report from such a file. Its value is the start of that run, in epoch milliseconds. */
    String VERSION_1_START = "version_1_start";

    /** Names the destination as those files do. */
    String destinationInVersion1();

    /** Finds the run's owner, which those files do not record, in the name of what a task has staged. */
    Optional<String> ownerInVersion1(Data report);
}
