package dev.millrace.sources.taildir;

import dev.millrace.api.Batch;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.source.SourceContext;
import dev.millrace.sources.files.Sighting;
import dev.millrace.sources.lines.Lines;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Where to begin the files of a group that has never been read: at the offsets in the position file, or by {@code skipToEnd}.
 * What cannot be read at the first scan, for want of a permission or a mount, keeps that right until it can.
 */
final class FirstSight {
    private static final String SEEN = "seen-1";

    private final TaildirSource settings;
    private final SourceContext context;
    private final Set<FileGroup> newGroups;
    private final Map<Long, PositionFile.Entry> listed;
    private final Set<Path> late = new HashSet<>();

    FirstSight(TaildirSource settings, SourceContext context, Set<FileGroup> withStreams) throws IOException {
        this.settings = settings;
        this.context = context;
        Set<String> streams = context.positions().stream().map(Position::stream).collect(Collectors.toSet());
        newGroups = settings.groups().stream()
                .filter(group -> !withStreams.contains(group) && !streams.contains(mark(group)))
                .collect(Collectors.toCollection(HashSet::new));
        listed = new HashMap<>(
                newGroups.isEmpty()
                        ? Map.of()
                        : PositionFile.read(settings.positionFile()).entries());
    }

    /** The name of an empty stream, which remembers that a group has been seen even while it has no file. */
    private static String mark(FileGroup group) {
        return group.folder() + "/" + group.names();
    }

    /** The entries of the position file that wait for their files. */
    Map<Long, PositionFile.Entry> waiting() {
        return listed;
    }

    /** Whether a file that the position file has under this path is still to be begun. */
    boolean awaits(Path file, FileGroup group) {
        return newGroups.contains(group) || late.contains(file) || late.contains(LocalFiles.parent(file));
    }

    long offset(Sighting file, FileGroup group, FileChannel channel) throws IOException {
        boolean skips = settings.skipToEnd() && (newGroups.contains(group) || late.contains(file.path()));
        PositionFile.Entry entry = listed.remove(file.inode());
        if (entry != null && entry.names(file) && awaits(Path.of(entry.file()), group)) {
            // An offset in mid-line or beyond the end belongs to earlier content.
            long offset = entry.offset();
            return offset == file.size() || (offset < file.size() && lineStart(channel, offset) == offset) ? offset : 0;
        }
        return skips ? lineStart(channel, file.size()) : 0;
    }

    /** Ends a scan, in which these files and folders could not be read. */
    void scanned(Set<Path> unreadable) throws IOException {
        if (!newGroups.isEmpty()) {
            late.addAll(unreadable);
        }
        late.retainAll(unreadable);
        for (FileGroup group : newGroups) {
            if (settings.skipToEnd() && late.isEmpty()) {
                context.put(Batch.marker(new Span(mark(group), 0, 0, 0, SEEN, Span.Kind.PERISHABLE)));
            }
        }
        newGroups.clear();
        listed.values()
                .removeIf(entry -> !late.contains(Path.of(entry.file()))
                        && !late.contains(Path.of(entry.file()).getParent()));
    }

    /** The start of the line that an offset is in. */
    private static long lineStart(FileChannel channel, long offset) throws IOException {
        for (long end = offset; end > 0 && offset - end < Lines.MAX_LENGTH; end -= Fingerprint.WINDOW) {
            byte[] window = Fingerprint.before(channel, end);
            for (int i = window.length; i > 0; i--) {
                if (window[i - 1] == '\n') {
                    return end - window.length + i;
                }
            }
        }
        return 0;
    }
}
