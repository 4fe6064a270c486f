package dev.millrace.sources.taildir;

import dev.millrace.api.Batch;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.source.SourceContext;
import dev.millrace.sources.files.FileStat;
import dev.millrace.sources.lines.Lines;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Chooses the start offsets for the files of a group that has never been read, from the position file or by {@code
 * skipToEnd}. A file that the first scan cannot read, because of a permission or a missing mount, gets its start offset
 * when it becomes readable.
 */
final class InitialOffsets {
    private static final String SEEN = "seen-1";

    private final TaildirSource settings;
    private final SourceContext context;
    private final Set<FileGroup> newGroups;
    private final Map<Long, PositionFile.Entry> listed;
    private final Set<Path> deferred = new HashSet<>();
    private final Set<FileGroup> scannedGroups = new HashSet<>();
    private final Set<Path> resumed = new HashSet<>();
    private final Set<Path> listedPaths;
    private final long listedAt;

    InitialOffsets(TaildirSource settings, SourceContext context, Set<FileGroup> withStreams) throws IOException {
        this.settings = settings;
        this.context = context;
        Set<String> streams = context.positions().stream().map(Position::stream).collect(Collectors.toSet());
        newGroups = settings.groups().stream()
                .filter(group -> !withStreams.contains(group) && !streams.contains(mark(group)))
                .collect(Collectors.toCollection(HashSet::new));
        listed = new HashMap<>(newGroups.isEmpty() ? Map.of() : PositionFile.read(settings.positionFile()));
        listedPaths =
                listed.values().stream().map(entry -> Path.of(entry.file())).collect(Collectors.toSet());
        listedAt = listed.isEmpty()
                ? 0
                : Files.getLastModifiedTime(settings.positionFile()).toMillis();
    }

    /** Returns the name of an empty stream, which records that a group has been scanned even while it has no file. */
    private static String mark(FileGroup group) {
        return group.folder() + "/" + group.names();
    }

    /** Returns the entries of the position file whose files have not been found yet, by inode. */
    Map<Long, PositionFile.Entry> waiting() {
        return listed;
    }

    /** Whether a file that the position file has under this path is still to be begun. */
    boolean awaits(Path file, FileGroup group) {
        return newGroups.contains(group) || deferred.contains(file) || deferred.contains(LocalFiles.parent(file));
    }

    /** Whether an archive is not to be read: {@code skipToEnd} applies, or Flume has passed it already. */
    boolean skips(FileStat archive, FileGroup group, Content text) throws IOException {
        PositionFile.Entry entry = listed.get(archive.inode());
        if (entry == null || !entry.names(archive)) {
            return isSkipping(archive, group);
        }
        // Flume counts compressed bytes, so its offset is not that of a line.
        return entry.offset() <= archive.size() && !isBetweenLines(text, entry.offset(), group);
    }

    /** Whether an offset is the start of a line or the end of the text. */
    static boolean isBetweenLines(Content text, long offset, FileGroup group) throws IOException {
        long length = text.length(offset + 1);
        return offset == length || (offset < length && lineStart(text, offset, group) == offset);
    }

    private boolean isSkipping(FileStat file, FileGroup group) {
        return settings.skipToEnd() && (newGroups.contains(group) || deferred.contains(file.path()));
    }

    long offset(FileStat file, FileGroup group, Content text) throws IOException {
        PositionFile.Entry entry = listed.remove(file.inode());
        if (entry == null || !entry.names(file) || !awaits(Path.of(entry.file()), group)) {
            return isSkipping(file, group) ? lineStart(text, text.length(file.size()), group) : 0;
        }
        // An offset in mid-line or beyond the end belongs to earlier content.
        if (!isBetweenLines(text, entry.offset(), group)) {
            return 0;
        }
        resumed.add(file.path());
        return entry.offset();
    }

    /**
     * Returns the time after which the rotated files of a new log are to be read. That is the position file's time if
     * it lists the log with a file that has since been rotated, and otherwise {@link Long#MAX_VALUE}. A container that has started since the group's first scan has no earlier
     * history, so all of its files are read.
     */
    long rotatedSince(Generation current) {
        if (settings.hasContainerLogs() && !awaits(current.path(), current.group())) {
            return 0;
        }
        boolean wasRotated = listedPaths.contains(current.path()) && !resumed.contains(current.path());
        return wasRotated && awaits(current.path(), current.group()) ? listedAt : Long.MAX_VALUE;
    }

    /** Tells the channels which groups have had their first scan. */
    void checkpoint() throws IOException {
        for (FileGroup group : scannedGroups) {
            context.put(Batch.marker(new Span(mark(group), 0, 0, 0, SEEN, Span.Kind.PERISHABLE)));
        }
        scannedGroups.clear();
    }

    /** Ends a scan, in which these files and folders could not be read. */
    void scanned(Set<Path> unreadable) {
        if (!newGroups.isEmpty()) {
            deferred.addAll(unreadable);
        }
        deferred.retainAll(unreadable);
        if (settings.skipToEnd() && deferred.isEmpty()) {
            scannedGroups.addAll(newGroups);
        }
        resumed.clear();
        newGroups.clear();
        listed.values()
                .removeIf(entry -> !deferred.contains(Path.of(entry.file()))
                        && !deferred.contains(Path.of(entry.file()).getParent()));
    }

    /** The start of the line that an offset is in. */
    private static long lineStart(Content text, long offset, FileGroup group) throws IOException {
        for (long end = offset - offset % group.encoding().width();
                end > 0 && offset - end < Lines.MAX_LENGTH;
                end -= Fingerprint.WINDOW) {
            byte[] window = text.before(end);
            int afterLine = group.encoding().detect(text, window, window.length).endOfLastLine(window, window.length);
            if (afterLine > 0) {
                return end - window.length + afterLine;
            }
        }
        return 0;
    }
}
