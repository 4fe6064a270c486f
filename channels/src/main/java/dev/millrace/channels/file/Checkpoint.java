package dev.millrace.channels.file;

import dev.millrace.storage.StateFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A snapshot of the log's state in a file of its own. It is written when a segment is created, before segments are deleted,
 * and at a stop. Without it, damage to the newest segment could undo commits on which a deletion or a sink has already relied.
 *
 * @param segment the number of the newest segment at the time of the snapshot
 */
record Checkpoint(long segment, LogState state) {
    private static StateFile file(Path folder) {
        return new StateFile(folder.resolve("checkpoint"), "MCHK", 2);
    }

    /** A channel writes its first checkpoint when it is first opened. */
    static boolean exists(Path folder) {
        return Files.exists(file(folder).path());
    }

    /** Returns nothing if the file is missing or damaged. Recovery then relies on the segments' headers alone. */
    static Optional<Checkpoint> read(Path folder) throws IOException {
        try {
            return file(folder)
                    .readVersioned((in, version) -> new Checkpoint(in.readLong(), LogState.read(in, version)));
        } catch (StateFile.DamagedException e) {
            return Optional.empty();
        }
    }

    void write(Path folder) throws IOException {
        file(folder).write(out -> {
            out.writeLong(segment);
            state.write(out);
        });
    }
}
