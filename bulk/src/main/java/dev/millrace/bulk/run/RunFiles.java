package dev.millrace.bulk.run;

import java.nio.file.Path;
import java.util.Optional;

/**
 * The files that the command line names for a load.
 *
 * @param diff the diff file of {@code -c}
 * @param next the file of {@code -o}, which receives the config with the diff merged into it
 * @param resume the resume file of {@code -r}
 * @param home the folder for the journal of a load that has no diff file and whose config is in a read-only folder
 */
public record RunFiles(Path config, Optional<Path> diff, Optional<Path> next, Optional<Path> resume, Path home) {
    /** The file that carries the state of an incremental load from one run to the next. */
    Optional<Path> stateFile() {
        return diff.or(() -> next);
    }

    boolean isIncremental() {
        return stateFile().isPresent();
    }
}
