package dev.millrace.sources.taildir;

import dev.millrace.api.Batch;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.source.SourceContext;
import dev.millrace.sources.files.FileStat;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The text that a log received between two rotations. It is one stream, whichever file holds it at the moment: the log
 * itself, a renamed file, a copy or an archive.
 */
final class Generation implements Closeable {
    private final SourceContext context;
    private final String stream;
    private final long begin;
    private FileGroup group;
    private Checkpoint.Names names;
    private Checkpoint.Watermark watermark;
    private long firstTime;
    private long inode;
    private long archived;
    private long offset;
    private Fingerprint read;
    private Fingerprint known;
    private boolean inOverlong;
    private boolean skipped;
    private @Nullable FileStat seen;
    private @Nullable Content content;
    private long lastChange;
    private long revision;
    private int misses;
    private boolean isDirty;
    private boolean isStale;
    private boolean isMoving;

    /** The first bytes, by which a copy is recognised that is too short for the fingerprint. */
    private byte[] head = {};

    Generation(SourceContext context, FileGroup group, Position position, Checkpoint stored) {
        this.context = context;
        this.group = group;
        stream = position.stream();
        begin = position.begin();
        offset = position.offset();
        names = stored.names();
        watermark = stored.watermark();
        firstTime = stored.firstTime();
        inode = stored.inode();
        read = stored.read();
        known = stored.known();
        skipped = stored.skipped();
        // A channel keeps the newest note, which may be from later than the offset to resume at.
        archived = read.offset() > offset ? Math.min(stored.archived(), Checkpoint.UNFINISHED) : stored.archived();
        inOverlong = stored.inOverlong() && read.offset() == offset;
        lastChange = context.clock().millis();
    }

    /** Begins a stream at an offset of a file, and takes over the open file. */
    static Generation begin(
            SourceContext context, FileGroup group, Checkpoint.Names names, FileStat file, Content text, long start)
            throws IOException {
        String stream = file.inode() + "@"
                + Long.toHexString(ThreadLocalRandom.current().nextLong());
        Fingerprint read = Fingerprint.of(text, start);
        long archived = text instanceof Archive ? Checkpoint.UNFINISHED : Checkpoint.PLAIN;
        Checkpoint stored = new Checkpoint(
                file.inode(), file.modified(), read, false, read, archived, false, Checkpoint.Watermark.NONE, names);
        Generation generation = new Generation(context, group, new Position(stream, start, start, ""), stored);
        generation.content = text;
        generation.seen = file;
        generation.isDirty = true;
        generation.observe(text, file);
        return generation;
    }

    /** The file that a symbolic link leads to, or else the path itself. */
    static Path targetOf(Path path) {
        try {
            return Files.isSymbolicLink(path) ? path.toRealPath() : path;
        } catch (IOException dangling) {
            return path;
        }
    }

    String stream() {
        return stream;
    }

    FileGroup group() {
        return group;
    }

    Checkpoint.Names names() {
        return names;
    }

    Checkpoint.Watermark watermark() {
        return watermark;
    }

    long inode() {
        return inode;
    }

    long firstTime() {
        return firstTime;
    }

    long offset() {
        return offset;
    }

    long safeOffset() {
        return Math.max(begin, context.safeOffset(stream));
    }

    Fingerprint read() {
        return read;
    }

    Fingerprint known() {
        return known;
    }

    boolean inOverlong() {
        return inOverlong;
    }

    /** Where the generation was found last. It is null until then after a start. */
    @Nullable
    FileStat seen() {
        return seen;
    }

    Path path() {
        return seen == null ? names.origin() : seen.path();
    }

    /** Grows whenever the file is seen to have changed. */
    long revision() {
        return revision;
    }

    /** How many scans in a row have found no file for the generation. */
    int misses() {
        return misses;
    }

    void miss() {
        misses++;
        isMoving = false;
    }

    /** Whether the last scan saw the file, which was then renamed or deleted before it could be opened. */
    boolean isMoving() {
        return isMoving;
    }

    boolean isOpen() {
        return content != null;
    }

    /** Whether the generation still has the log's name. */
    boolean isCurrent() {
        return misses == 0 && seen != null && seen.path().equals(names.log());
    }

    boolean isArchived() {
        return archived != Checkpoint.PLAIN;
    }

    /** Whether nothing more is to be read: it is skipped, its archive has been read, or its copy ends before the offset. */
    boolean isFinished() {
        return skipped || archived > Checkpoint.UNFINISHED || read.offset() < offset;
    }

    boolean isUnchangedFor(Duration time) {
        return context.clock().millis() - lastChange >= time.toMillis();
    }

    /** The bytes that were seen and have not been read. For an archive this is only a lower bound. */
    long unread() {
        return isFinished() ? 0 : Math.max(0, known.offset() - offset);
    }

    /** How far a plain file went at the last look. */
    long size() {
        return seen == null ? 0 : seen.size();
    }

    /** Opens the file if need be. Returns null if it is not where it was seen last. */
    @Nullable
    Content content() throws IOException {
        if (content == null && seen != null && misses == 0) {
            content = Content.open(seen, context::alive);
        }
        return content;
    }

    /** Takes in a look at a file with the generation's inode. Returns false if that file has other content now. */
    boolean update(FileStat now) throws IOException {
        if (seen == null
                || isStale
                || isMoving
                || misses > 0
                || now.size() != seen.size()
                || now.modified() != seen.modified()) {
            Content text = content != null ? content : Content.open(now, context::alive);
            content = text;
            isMoving = text == null;
            if (text == null) {
                return true;
            }
            text.releaseBuffers();
            isStale = false;
            if (text instanceof Archive archive && !isArchived() && known.offset() > 0 && isHeldBy(archive.raw())) {
                // A note of version 1 describes an archive by its compressed bytes. Its lines came from the original.
                read = Fingerprint.of(text, 0);
                known = read;
                archived = now.size();
                isDirty = true;
            }
            if (!isIn(text, now)) {
                close();
                return false;
            }
            if (isArchived() && archived != now.size()) {
                archived = Checkpoint.UNFINISHED;
            }
            observe(text, now);
        }
        misses = 0;
        seen = now;
        return true;
    }

    /** Looks at a file that was deleted or moved away through its descriptor, since its writer may not have noticed. */
    void updateUnlinked() throws IOException {
        if (content instanceof Content.Plain text && seen != null) {
            FileStat now = new FileStat(seen.path(), seen.device(), inode, text.length(Long.MAX_VALUE), firstTime);
            if (known.verify(text) == null) {
                close();
            } else if (now.size() != seen.size()) {
                observe(text, now);
                seen = now;
            }
        }
    }

    private boolean isIn(Content text, FileStat file) throws IOException {
        if (text instanceof Archive) {
            return isArchived() && known.hasHead(text.head()) && (archived == file.size() || isHeldBy(text));
        }
        return !isArchived() && isHeldBy(text);
    }

    /** Makes the next scan check the file's content even if its size and time are the same. */
    void invalidate() {
        isStale = true;
    }

    /** Whether the first bytes of a file, which may be all that it has, are those of the generation. */
    boolean beginsWith(byte[] start) {
        return known.hasHead(start)
                || (start.length > 0
                        && start.length <= head.length
                        && Arrays.equals(start, 0, start.length, head, 0, start.length));
    }

    /** Whether a text has all that is known of the generation. */
    boolean isHeldBy(Content text) throws IOException {
        return known.hasHead(text.head()) && known.verify(text) != null;
    }

    /** Whether an archive is known to hold nothing unread, so that it need not be decompressed. */
    boolean isExhaustedIn(FileStat archive) {
        // Compressors keep a file's time, though some only to the second.
        return archived == archive.size()
                || (seen != null
                        && !isArchived()
                        && seen.size() <= offset
                        && known.offset() >= Fingerprint.WINDOW
                        && (seen.modified() == archive.modified()
                                || seen.modified() / 1000 * 1000 == archive.modified()));
    }

    /** Extends what is known to the file's end, so that unread text can be recognised in a copy too. */
    private void observe(Content text, FileStat file) throws IOException {
        Fingerprint before = known;
        byte[] start = head.length < Fingerprint.WINDOW ? text.head() : head;
        Fingerprint resumed = read.offset() > offset ? Fingerprint.of(text, offset) : read;
        long end = text.length(isArchived() ? Fingerprint.WINDOW : file.size());
        // Writers that map their file fill it with NULs first, and overwrite those later.
        Fingerprint now = end > before.offset() && !endsInNul(text, end) ? Fingerprint.of(text, end) : before;
        // A truncation since the last check would make these fingerprints those of the next generation.
        if (isArchived() || (before.verify(text) != null && now.verify(text) != null)) {
            read = resumed;
            known = now;
            head = start;
            if (before.offset() == 0 && now.offset() > 0) {
                firstTime = file.modified();
                isDirty = true;
            }
        }
        text.releaseBuffers();
        lastChange = context.clock().millis();
        revision++;
    }

    private static boolean endsInNul(Content text, long end) throws IOException {
        byte[] last = text.bytes(end - 1, 1);
        return last.length == 0 || last[0] == 0;
    }

    /**
     * Goes on in another file, and takes it over.
     *
     * @param length how much of the known text that file has
     */
    void moveTo(FileStat file, Content text, long length, boolean exhausted) throws IOException {
        close();
        if (length < known.offset()) {
            known = Fingerprint.of(text, length);
            read = length < read.offset() ? known : read;
        }
        archived = text instanceof Archive ? Checkpoint.UNFINISHED : Checkpoint.PLAIN;
        content = text;
        inode = file.inode();
        seen = file;
        misses = 0;
        isMoving = false;
        isDirty = true;
        observe(text, file);
        if (exhausted) {
            finish();
        }
    }

    /** Records that the generation's file has a name that matches a group. */
    void matches(FileGroup matched, Path path) {
        group = matched;
        skipped = false;
        if (!path.equals(names.origin())) {
            names = new Checkpoint.Names(names.log(), names.target(), path);
        }
    }

    /** Makes the generation belong to the log at another path. */
    void rename(Path log) {
        names = new Checkpoint.Names(log, targetOf(log), log);
        isDirty = true;
    }

    void setWatermark(Checkpoint.Watermark next) {
        isDirty |= !next.equals(watermark);
        watermark = next;
    }

    /** Makes the generation one that is followed and never read. */
    void skip() {
        skipped = true;
    }

    /** Records that the archive has no more to give. */
    void finish() {
        archived = size();
        isDirty = true;
    }

    /** Moves the offset past the first bytes of a buffer, and returns their span. */
    Span advance(byte[] window, byte[] data, int length, boolean endsInOverlong) {
        read = read.extend(window, data, length);
        known = read.offset() > known.offset() ? read : known;
        inOverlong = endsInOverlong;
        offset += length;
        return span(offset - length, Span.Kind.PERISHABLE);
    }

    /** Whether the note has changed in a way that the channels must learn even if no event follows. */
    boolean isDirty() {
        return isDirty;
    }

    void checkpoint() throws IOException {
        context.put(Batch.marker(span(offset, Span.Kind.PERISHABLE)));
    }

    /** Lets the channels forget the generation. */
    void retire() throws IOException {
        context.put(Batch.marker(span(offset, Span.Kind.LAST)));
    }

    private Span span(long from, Span.Kind kind) {
        isDirty = false;
        Checkpoint stored =
                new Checkpoint(inode, firstTime, read, inOverlong, known, archived, skipped, watermark, names);
        return new Span(stream, begin, from, offset, stored.encode(), kind);
    }

    @Override
    public void close() throws IOException {
        Content open = content;
        content = null;
        if (open != null) {
            open.close();
        }
    }
}
