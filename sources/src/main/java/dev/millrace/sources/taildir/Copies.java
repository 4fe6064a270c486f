package dev.millrace.sources.taildir;

import dev.millrace.sources.files.Sighting;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Collection;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Recognises the copy that copytruncate makes of a file. */
final class Copies {
    /** How long after its last write a copy waits for its original to be truncated, before it counts as a new file. */
    private static final Duration SETTLE = Duration.ofSeconds(5);

    private Copies() {}

    /** The unclaimed file beside a truncated one that has its old content, if there is one. */
    static @Nullable Sighting of(TailedFile truncated, Survey survey) throws IOException {
        Fingerprint content = truncated.content();
        Sighting best = null;
        for (Sighting file :
                survey.contents(LocalFiles.parent(truncated.origin())).values()) {
            boolean eligible =
                    file.inode() != truncated.inode() && !survey.isClaimed(file) && file.modified() >= truncated.born();
            if (eligible
                    && (best == null || file.modified() > best.modified())
                    && Files.isReadable(file.path())
                    && holds(file, content)) {
                best = file;
            }
        }
        return best;
    }

    private static boolean holds(Sighting file, Fingerprint content) throws IOException {
        try (FileChannel channel = file.open()) {
            if (channel == null) {
                return false;
            }
            return file.size() < content.offset()
                    ? content.hasHead(Fingerprint.before(channel, Fingerprint.WINDOW))
                    : content.verify(channel) != null;
        }
    }

    /** Whether a new file may be a copy whose original is about to be truncated, and so must not be read yet. */
    static boolean mayBeInProgress(Sighting file, Collection<TailedFile> known, long now) throws IOException {
        if (file.size() == 0 || Math.abs(now - file.modified()) > SETTLE.toMillis()) {
            return false;
        }
        try (FileChannel channel = file.open()) {
            if (channel == null) {
                return true;
            }
            byte[] start = Fingerprint.before(channel, Fingerprint.WINDOW);
            for (TailedFile original : known) {
                Sighting seen = original.seen();
                boolean neighbour = seen != null
                        && seen.path().equals(original.origin())
                        && Objects.equals(seen.path().getParent(), file.path().getParent());
                if (neighbour
                        && original.offset() > 0
                        && original.content().hasHead(start)
                        && original.mayHaveBeenCopiedTo(channel, file.size())) {
                    return true;
                }
            }
            return false;
        }
    }
}
