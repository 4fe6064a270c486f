package dev.millrace.sources.taildir;

import dev.millrace.api.Position;
import dev.millrace.storage.Binary;
import dev.millrace.storage.StateFile;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A hidden file beside the position file, with each generation's delivered offset and {@link Checkpoint}. A source whose
 * channels are lost resumes from it. Flume's format has no room for the fingerprints that find a generation in a copy or
 * an archive.
 *
 * <p>The backup counts only while the position file is as this source wrote it, so an edit by an operator or by Flume
 * wins. It is written first, and names both the position file that it replaces and the new one.
 */
final class PositionBackup {
    private static final Logger LOG = LoggerFactory.getLogger(PositionBackup.class);

    private PositionBackup() {}

    private static StateFile beside(Path positionFile) {
        return new StateFile(positionFile.resolveSibling("." + positionFile.getFileName() + ".millrace"), "MPOS");
    }

    /** Returns the positions, or none if the backup is missing, unreadable or outdated. */
    static List<Position> read(Path positionFile) {
        return read(positionFile, true).orElse(List.of());
    }

    /** Returns the positions that were last written, if someone else has changed the position file since. */
    static Optional<List<Position>> readOutdated(Path positionFile) {
        return read(positionFile, false);
    }

    private static Optional<List<Position>> read(Path positionFile, boolean isCurrent) {
        try {
            StateFile file = beside(positionFile);
            if (!Files.isRegularFile(positionFile) || !Files.exists(file.path())) {
                return Optional.empty();
            }
            int present = digest(PositionFile.read(positionFile));
            return file.read(in -> List.of(in.readInt(), in.readInt()).contains(present) == isCurrent
                            ? Optional.of(Binary.readList(in, PositionBackup::readPosition))
                            : Optional.<List<Position>>empty())
                    .orElse(Optional.empty());
        } catch (IOException e) {
            LOG.warn("The backup of {} cannot be read, and is passed over: {}", positionFile, e.getMessage());
            return Optional.empty();
        }
    }

    /** Replaces the backup and then the position file. All sources that keep the default path share these files. */
    static synchronized void write(Path positionFile, Map<Long, PositionFile.Entry> entries, List<Position> positions)
            throws IOException {
        if (!Files.isRegularFile(positionFile)) {
            PositionFile.write(positionFile, entries);
            if (!Files.isRegularFile(positionFile)) {
                return;
            }
        }
        int before = digest(PositionFile.read(positionFile));
        try {
            beside(positionFile).write(out -> {
                out.writeInt(before);
                out.writeInt(digest(entries));
                Binary.writeList(out, positions, PositionBackup::writePosition);
            });
        } finally {
            // The position file may be a link into a folder that can be written, although its own folder cannot.
            PositionFile.write(positionFile, entries);
        }
    }

    private static int digest(Map<Long, PositionFile.Entry> entries) {
        StringBuilder text = new StringBuilder();
        new TreeMap<>(entries)
                .forEach((inode, entry) -> text.append(inode)
                        .append(' ')
                        .append(entry.offset())
                        .append(' ')
                        .append(entry.file())
                        .append('\n'));
        return text.toString().hashCode();
    }

    private static void writePosition(DataOutput out, Position position) throws IOException {
        Binary.writeText(out, position.stream());
        out.writeLong(position.offset());
        Binary.writeText(out, position.note());
    }

    /** The stream begins at its offset, since the channels that resume it have nothing before that. */
    private static Position readPosition(DataInput in) throws IOException {
        String stream = Binary.readText(in);
        long offset = in.readLong();
        return new Position(stream, offset, offset, Binary.readText(in));
    }
}
