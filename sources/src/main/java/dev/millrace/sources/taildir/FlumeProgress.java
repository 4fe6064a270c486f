package dev.millrace.sources.taildir;

import dev.millrace.api.Position;
import dev.millrace.api.source.SourceContext;
import dev.millrace.sources.files.FileStat;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves generations past the lines that Flume has read since this source last ran. An outdated {@link PositionBackup}
 * shows that Flume has written the position file, and describes the files whose offsets Flume was given.
 *
 * <p>Flume knows a file only by its inode, which may have held other text when Flume read it. So an entry counts only
 * where that can be ruled out. Any other file is read from this source's own offset, which may repeat lines.
 */
final class FlumeProgress {
    private static final Logger LOG = LoggerFactory.getLogger(FlumeProgress.class);

    private final TaildirSource settings;
    private final SourceContext context;
    private final Logs logs;

    /** Flume's entries by inode, until the first scan has judged them. */
    private final Map<Long, PositionFile.Entry> entries = new HashMap<>();

    /** The generations that the position file listed before Flume changed it, by inode. */
    private final Map<Long, Checkpoint> handedOver = new HashMap<>();

    /** Where Flume has stopped in each generation, until the channels have stored that. */
    private final Map<Generation, Fingerprint> targets = new LinkedHashMap<>();

    private final long writtenAt;

    /**
     * Reads the position file.
     *
     * @param outdated the positions of the outdated backup, or none if there is nothing to take from Flume
     */
    FlumeProgress(TaildirSource settings, SourceContext context, Logs logs, Optional<List<Position>> outdated)
            throws IOException {
        this.settings = settings;
        this.context = context;
        this.logs = logs;
        writtenAt = outdated.isEmpty()
                ? 0
                : Files.getLastModifiedTime(settings.positionFile()).toMillis();
        if (outdated.isPresent()) {
            entries.putAll(PositionFile.read(settings.positionFile()));
            outdated.get().stream()
                    .map(position -> Checkpoint.decode(position.note()))
                    .filter(Objects::nonNull)
                    .forEach(checkpoint -> handedOver.put(checkpoint.inode(), checkpoint));
        }
    }

    /** Finds the generations in which Flume is ahead. Only the first scan has anything to do. */
    void examine(Scan scan) throws IOException {
        if (entries.isEmpty()) {
            return;
        }
        for (Generation generation : logs.generations()) {
            PositionFile.Entry entry = entries.get(generation.inode());
            FileStat file = generation.seen();
            if (entry != null && file != null && entry.names(file) && canSkip(generation, entry.offset())) {
                examine(generation, file, entry, scan);
                logs.closeIfIdle(generation);
            }
        }
        entries.clear();
        handedOver.clear();
    }

    private boolean canSkip(Generation generation, long offset) {
        return offset > generation.position().offset()
                && generation.misses() == 0
                && !generation.isArchived()
                && !generation.isFinished()
                && generation.handoff() == null
                && !logs.of(generation).isHeir(generation);
    }

    private void examine(Generation generation, FileStat file, PositionFile.Entry entry, Scan scan) throws IOException {
        Content text = generation.content();
        if (text == null) {
            return;
        }
        Fingerprint target = Fingerprint.of(text, entry.offset());
        if (InitialOffsets.isBetweenLines(text, entry.offset(), generation.group())
                && hasFlumeRead(generation, file, entry, text, scan)
                && generation.position().isHeldBy(text)) {
            targets.put(generation, target);
        } else {
            LOG.warn(
                    "Source {} cannot be sure that Flume has read {} up to byte {}; it reads from byte {}, so lines may come twice",
                    context.name(),
                    file.path(),
                    entry.offset(),
                    generation.position().offset());
        }
    }

    /** Whether Flume has read this very text, and has left out none of it before the entry's offset. */
    private boolean hasFlumeRead(
            Generation generation, FileStat file, PositionFile.Entry entry, Content text, Scan scan)
            throws IOException {
        Checkpoint before = handedOver.get(file.inode());
        // With skipToEnd, Flume may have begun at the end of a file that it did not find under its listed path.
        if (settings.skipToEnd() && (before == null || !before.names().origin().equals(Path.of(entry.file())))) {
            return false;
        }
        // Flume may have applied the offset of the inode's former text to this one.
        if (before != null && before.known().verify(text) == null) {
            return false;
        }
        boolean isRecognised = before != null && before.known().offset() >= Fingerprint.WINDOW;
        return isRecognised || file.modified() < writtenAt || !mayBeRotatedSince(logs.of(generation), file, scan);
    }

    /** Whether a file has been created in the log's folder, or a rotated file written, since Flume's last write. */
    private boolean mayBeRotatedSince(Log log, FileStat file, Scan scan) throws IOException {
        Path folder = LocalFiles.parent(Checkpoint.Names.targetOf(file.path()));
        return Files.getLastModifiedTime(folder).toMillis() >= writtenAt
                || scan.files(log.rotatedPaths(scan)).stream()
                        .anyMatch(rotated -> !rotated.isSameFile(file) && rotated.modified() >= writtenAt);
    }

    /** Tells the channels of the text that is passed over. */
    void checkpoint() throws IOException {
        targets.keySet().retainAll(logs.generations());
        for (var target : targets.entrySet()) {
            Generation generation = target.getKey();
            long skipped = target.getValue().offset() - generation.position().offset();
            if (skipped > 0) {
                LOG.info(
                        "Source {} passes over the {} bytes of {} that Flume has read",
                        context.name(),
                        skipped,
                        generation.path());
                generation.skipTo(target.getValue());
            }
        }
    }

    /** Whether the position file is still the only lasting record of Flume's progress, and must not be replaced yet. */
    boolean isPending() {
        targets.entrySet()
                .removeIf(target -> context.safeOffset(target.getKey().position().stream())
                        >= target.getValue().offset());
        return !entries.isEmpty() || !targets.isEmpty();
    }
}
