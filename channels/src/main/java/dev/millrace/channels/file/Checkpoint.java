package dev.millrace.channels.file;

import dev.millrace.storage.StateFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A copy of the state in a file of its own. It is written whenever a segment is begun or deleted, and at a stop, so
 * that damage to the newest segment cannot undo what was done on the strength of it.
 *
 * @param segment the number of the newest segment
 */
record Checkpoint(long segment, LogState state) {
    private static StateFile file(Path channel) {
        return new StateFile(channel.resolve("checkpoint"), "MCHK");
    }

    /** Empty also if it is damaged: the segments hold the same. */
    static Optional<Checkpoint> read(Path channel) throws IOException {
        try {
            return file(channel).read(in -> new Checkpoint(in.readLong(), LogState.read(in)));
        } catch (StateFile.DamagedException e) {
            return Optional.empty();
        }
    }

    void write(Path channel) throws IOException {
        file(channel).write(out -> {
            out.writeLong(segment);
            state.write(out);
        });
    }
}
