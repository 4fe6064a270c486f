package dev.millrace.sources.taildir;

import dev.millrace.api.Batch;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.source.SourceContext;
import dev.millrace.sources.files.FileStat;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The text that a log received between two rotations, and the file that holds it at the moment: the log itself, a
 * renamed file, a copy or an archive. It is one stream, whose progress is in its {@link ReadPosition}.
 */
final class Generation implements Closeable {
    private final SourceContext context;
    private final ReadPosition position;
    private FileGroup group;
    private Checkpoint.Names names;
    private Checkpoint.Watermark watermark;
    private long firstTime;
    private long inode;
    private long archived;
    private boolean skipped;
    private @Nullable Handoff handoff;
    private @Nullable FileStat seen;
    private @Nullable Content content;
    private long lastChange;
    private long revision;
    private int misses;
    private boolean isDirty;
    private boolean isStale;
    private boolean isMoving;

    Generation(SourceContext context, FileGroup group, Position resumeAt, Checkpoint stored) {
        this.context = context;
        this.group = group;
        position = new ReadPosition(resumeAt, stored);
        names = stored.names();
        watermark = stored.watermark();
        firstTime = stored.firstTime();
        inode = stored.inode();

        skipped = stored.skipped();
        handoff = stored.handoff();
        // A channel keeps the newest checkpoint, which may describe a later offset than the one to resume at.
        archived = stored.read().offset() > resumeAt.offset()
                ? Math.min(stored.archived(), Checkpoint.UNFINISHED)
                : stored.archived();

        lastChange = context.clock().millis();
    }

    /** Begins a stream at an offset of a file, and takes over the open file. */
    static Generation begin(SourceContext context, FileGroup group, Path log, OpenFile opened, long start)
            throws IOException {
        FileStat file = opened.file();
        Content text = opened.text();
        String stream = file.inode() + "@"
                + Long.toHexString(ThreadLocalRandom.current().nextLong());

        Checkpoint stored = Checkpoint.initial(file, Fingerprint.of(text, start), text instanceof Archive, log);
        Generation generation = new Generation(context, group, new Position(stream, start, start, ""), stored);

        generation.seen = file;
        generation.isDirty = true;
        generation.observe(text, file);
        generation.content = opened.take();
        return generation;
    }

    ReadPosition position() {
        return position;
    }

    /** Whether any of the generation's text has been seen, so that it can be recognised by its content. */
    boolean hasText() {
        return position.known().offset() > 0;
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

    /** Makes the generation older than those that were written at a time or later. */
    void dateBefore(long time) {
        firstTime = Math.min(firstTime, time - 1);
    }

    /** Returns the file in which the generation was last found. After a restart it is null until a scan finds one. */
    @Nullable
    FileStat seen() {
        return seen;
    }

    Path path() {
        return seen == null ? names.origin() : seen.path();
    }

    /** Returns a number that grows whenever the file is seen to have changed. */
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
        return skipped || archived > Checkpoint.UNFINISHED || position.isPastEnd();
    }

    boolean isUnchangedFor(Duration time) {
        return context.clock().millis() - lastChange >= time.toMillis();
    }

    /** The bytes that were seen and have not been read. For an archive this is only a lower bound. */
    long unread() {
        return isFinished() ? 0 : Math.max(0, position.known().offset() - position.offset());
    }

    /** The bytes that are left to read. The length of an archive's text is unknown, so its own size stands in for that. */
    long lag() {
        return isArchived() && !isFinished() ? Math.max(unread(), size() - position.offset()) : unread();
    }

    /** Returns the size of the file at the last scan. */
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

    /**
     * Updates the generation from the attributes of a file that has its inode. Returns false if that file has other
     * content now.
     */
    boolean update(FileStat now) throws IOException {
        if (seen == null || isStale || isMoving || misses > 0 || !now.hasSameSizeAndTime(seen)) {
            Content text = content != null ? content : Content.open(now, context::alive);
            content = text;
            isMoving = text == null;
            if (text == null) {
                return true;
            }
            text.releaseBuffers();
            isStale = false;
            if (text instanceof Archive archive && !isArchived() && hasText() && position.isHeldBy(archive.raw())) {
                // A checkpoint of version 1 describes an archive by its compressed bytes. Its lines came from the
                // original.
                position.limitTo(text, 0);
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

    /** Checks a deleted or moved file through its open descriptor, since its writer may still be appending to it. */
    void updateUnlinked() throws IOException {
        if (content instanceof Content.Plain text && seen != null) {
            FileStat now = new FileStat(seen.path(), seen.device(), inode, text.length(Long.MAX_VALUE), firstTime);
            if (position.known().verify(text) == null) {
                close();
            } else if (now.size() != seen.size()) {
                observe(text, now);
                seen = now;
            }
        } else if (content != null && isStale && position.read().verify(content) == null) {
            // An archive was overwritten before it was deleted. Only a failed read shows that without decompressing it
            // again.
            close();
        }
    }

    private boolean isIn(Content text, FileStat file) throws IOException {
        if (text instanceof Archive) {
            return isArchived()
                    && position.known().hasHead(text.head())
                    && (archived == file.size() || position.isHeldBy(text));
        }
        return !isArchived() && position.isHeldBy(text);
    }

    /** Checks the file again, and returns whether it still has the name and the content that the scan found. */
    boolean isInPlace() throws IOException {
        FileStat now = FileStat.of(path());
        return seen != null && now != null && now.isSameFile(seen) && update(now);
    }

    /** Makes the next scan check the file's content even if its size and time are the same. */
    void invalidate() {
        isStale = true;
    }

    /** Whether an archive is known to hold nothing unread, so that it need not be decompressed. */
    boolean isExhaustedIn(FileStat archive) {
        // Compressors give an archive the time of its original.
        return archived == archive.size()
                || (seen != null
                        && !isArchived()
                        && seen.size() <= position.offset()
                        && position.known().offset() >= Fingerprint.WINDOW
                        && archive.hasTime(seen.modified()));
    }

    /** Records that the file has changed, and extends the known text to its end. */
    private void observe(Content text, FileStat file) throws IOException {
        boolean hadText = hasText();
        position.observe(
                text,
                isArchived() ? Fingerprint.WINDOW : file.size(),
                !isArchived(),
                group.encoding().width());
        if (!hadText && hasText()) {
            firstTime = file.modified();
            isDirty = true;
        }
        text.releaseBuffers();
        lastChange = context.clock().millis();
        revision++;
    }

    /**
     * Moves the generation to another file, and takes over that open file.
     *
     * @param length how much of the known text that file has
     */
    void moveTo(OpenFile opened, long length, boolean exhausted) throws IOException {
        close();
        position.limitTo(opened.text(), length);
        content = opened.take();
        archived = content instanceof Archive ? Checkpoint.UNFINISHED : Checkpoint.PLAIN;
        seen = opened.file();
        inode = seen.inode();
        misses = 0;
        isMoving = false;
        isDirty = true;
        observe(content, seen);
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
        names = Checkpoint.Names.of(log);
        isDirty = true;
    }

    void setWatermark(long time, boolean settled) {
        Checkpoint.Watermark next = new Checkpoint.Watermark(time, settled);
        isDirty |= !next.equals(watermark);
        watermark = next;
    }

    /** Marks the generation as never to be read. It is tracked only so that its archive is not taken for a new file. */
    void skip() {
        skipped = true;
    }

    @Nullable
    Handoff handoff() {
        return handoff;
    }

    /** Leaves the next bytes to a later generation. */
    void handOff(int length, Generation heir) {
        handoff = new Handoff(position.offset(), position.offset() + length, heir.position.stream());
        isDirty = true;
    }

    /** Records that the archive has been read to its end. */
    void finish() {
        archived = size();
        isDirty = true;
    }

    /** Moves the offset past the first bytes of a buffer, and returns their span. */
    Span advance(byte[] window, byte[] data, int length, boolean endsInOverlong) {
        position.advance(window, data, length, endsInOverlong);
        return span(length, Span.Kind.PERISHABLE);
    }

    /** Moves the offset past text that another program has delivered, and tells the channels. */
    void skipTo(Fingerprint end) throws IOException {
        long length = end.offset() - position.offset();
        position.skipTo(end);
        context.put(Batch.marker(span(length, Span.Kind.PERISHABLE)));
    }

    /** Whether the checkpoint has changed, so that the channels must store it even if no event follows. */
    boolean isDirty() {
        return isDirty;
    }

    void markDirty() {
        isDirty = true;
    }

    void checkpoint() throws IOException {
        context.put(Batch.marker(span(0, Span.Kind.PERISHABLE)));
    }

    /** Lets the channels forget the generation. */
    void retire() throws IOException {
        context.put(Batch.marker(span(0, Span.Kind.LAST)));
    }

    private Span span(long length, Span.Kind kind) {
        isDirty = false;
        return position.span(length, note(), kind);
    }

    /** Returns the present checkpoint in its stored form. */
    String note() {
        Checkpoint now = new Checkpoint(
                inode,
                firstTime,
                position.read(),
                position.inOverlong(),
                position.known(),
                archived,
                skipped,
                watermark,
                names,
                handoff);
        return now.encode();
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
