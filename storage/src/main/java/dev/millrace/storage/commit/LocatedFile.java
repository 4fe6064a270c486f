package dev.millrace.storage.commit;

import java.util.List;
import java.util.Optional;

/**
 * Where recovery has found a file of a commit record.
 *
 * @param path the file's present path, or its hidden one if it is missing
 */
public record LocatedFile(PendingFile file, State state, String path) {
    /** How far the file has come. */
    public enum State {
        /** The file is under its hidden or its in-use name. */
        STAGED,
        /** The file is under a final name. */
        PUBLISHED,
        /** Something else has deleted, moved or replaced the file, either before or after it was published. */
        MISSING;

        /** Finds the first of some files that is in this state. */
        public Optional<LocatedFile> firstIn(List<LocatedFile> files) {
            return files.stream().filter(file -> file.state() == this).findFirst();
        }
    }
}
