package dev.millrace.sources.taildir;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.Column;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.source.SourceContext;
import dev.millrace.sources.files.Sighting;
import dev.millrace.sources.lines.Lines;
import dev.millrace.storage.LocalFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One life of a file, from its discovery until it is truncated without a copy or is gone. It is one stream. */
final class TailedFile implements Closeable {
    private static final int CHUNK = 512 << 10;

    /** What a read came to. */
    enum Read {
        MORE,
        CAUGHT_UP,
        /** The file no longer has the content that was read so far. */
        REPLACED
    }

    private final TaildirSource settings;
    private final SourceContext context;
    private final String stream;
    private final long begin;
    private final long born;
    private FileGroup group;
    private Path origin;
    private long inode;
    private long offset;
    private Fingerprint content;
    private boolean inOverlong;
    private @Nullable Sighting seen;
    private @Nullable FileChannel channel;
    private long lastChange;

    /** The size up to which there is known to be nothing but an unfinished line. */
    private long examined;

    /** Whether whole lines wait for the rest of their event. */
    private boolean holdsLines;

    private long events;
    private int misses;

    TailedFile(TaildirSource settings, SourceContext context, FileGroup group, Position position, Note note) {
        this.settings = settings;
        this.context = context;
        this.group = group;
        stream = position.stream();
        begin = position.begin();
        offset = position.offset();
        born = note.born();
        origin = note.origin();
        inode = note.inode();
        content = note.content();
        inOverlong = note.inOverlong() && content.offset() == offset;
        lastChange = context.clock().millis();
    }

    String stream() {
        return stream;
    }

    long inode() {
        return inode;
    }

    long born() {
        return born;
    }

    long begin() {
        return begin;
    }

    long offset() {
        return offset;
    }

    long events() {
        return events;
    }

    FileGroup group() {
        return group;
    }

    Path origin() {
        return origin;
    }

    Fingerprint content() {
        return content;
    }

    /** Null until the file has been found after a start. */
    @Nullable
    Sighting seen() {
        return seen;
    }

    boolean isOpen() {
        return channel != null;
    }

    boolean isMissing() {
        return misses > 0;
    }

    /** Counts a look that did not find the file, and says how many there have been in a row. */
    int miss() {
        return ++misses;
    }

    /**
     * Takes in the latest look at the file.
     *
     * @param matched the group that its present name belongs to
     * @return false if the file has other content now
     */
    boolean update(Sighting now, @Nullable FileGroup matched) throws IOException {
        misses = 0;
        if (seen == null || now.size() != seen.size() || now.modified() != seen.modified()) {
            FileChannel file = channel != null ? channel : now.open();
            channel = file;
            if (file == null) {
                return true;
            }
            if (content.verify(file) == null) {
                return false;
            }
            // The note that a channel kept may be from later than the offset to resume at.
            content = content.offset() == offset ? content : Fingerprint.of(file, offset);
            lastChange = context.clock().millis();
            examined = offset;
        }
        seen = now;
        if (matched != null) {
            group = matched;
            origin = now.path();
        }
        return true;
    }

    /** Goes on in a copy of the file. The copy may end before the offset, if lines were read after it was made. */
    void moveTo(Sighting copy, @Nullable FileGroup matched) throws IOException {
        close();
        try (FileChannel file = FileChannel.open(copy.path())) {
            content = Fingerprint.of(file, Math.min(offset, copy.size()));
        }
        inode = copy.inode();
        seen = copy;
        examined = offset;
        if (matched != null) {
            group = matched;
            origin = copy.path();
        }
        announce();
    }

    /** Whether a file ends with the same bytes that this one has at that place, or this one has been replaced. */
    boolean mayHaveBeenCopiedTo(FileChannel other, long size) throws IOException {
        FileChannel file = open();
        return file != null
                && (Arrays.equals(Fingerprint.before(file, size), Fingerprint.before(other, size))
                        || content.verify(file) == null);
    }

    boolean isIdle() {
        return context.clock().millis() - lastChange >= settings.idleTimeout().toMillis();
    }

    private boolean isEventOver() {
        return settings.multiline()
                .filter(rule ->
                        context.clock().millis() - lastChange < rule.timeout().toMillis())
                .isEmpty();
    }

    /** Whether there are new bytes, or an unfinished line whose time is up. */
    boolean needsReading() throws IOException {
        long size = size();
        return size > offset && (size > examined || isIdle() || (holdsLines && isEventOver()));
    }

    /** How far the file went at the last look. One that has left its folder can only be asked through its descriptor. */
    private long size() throws IOException {
        if (isMissing()) {
            return channel == null ? 0 : channel.size();
        }
        return seen == null ? 0 : seen.size();
    }

    /** The bytes that are not read yet. A full channel stops the looks at the folder, so this asks the file itself. */
    long lag() {
        return seen == null || isMissing()
                ? 0
                : Math.max(0, seen.path().toFile().length() - offset);
    }

    /** Puts the next lines. */
    Read read() throws IOException {
        long size = size();
        FileChannel file = open();
        if (file == null || size <= offset) {
            return Read.CAUGHT_UP;
        }
        if (isMissing() && size > examined) {
            lastChange = context.clock().millis();
        }
        for (long limit = CHUNK; ; limit *= 4) {
            int wanted = (int) Math.min(size - offset, Math.min(limit, Lines.MAX_LENGTH + 1L));
            byte[] data = new byte[wanted + 1];
            int length = LocalFiles.read(file, data, wanted, offset);
            // Verified after the read, so that bytes written after a truncation are never taken for the old file's.
            byte[] window = content.offset() == offset ? content.verify(file) : null;
            if (window == null || length < wanted) {
                return Read.REPLACED;
            }
            boolean atEnd = offset + length == size;
            int firstEnd = Lines.indexOfLineFeed(data, 0, length);
            if (inOverlong || (firstEnd < 0 && length > Lines.MAX_LENGTH)) {
                setAside(window, data, firstEnd < 0 ? length : firstEnd + 1);
                return Read.MORE;
            }
            boolean endsHere = atEnd && isIdle() && data[length - 1] != '\n';
            data[length] = '\n';
            Lines lines = new Lines(
                    data, offset == 0 ? Lines.byteOrderMark(data, length) : 0, endsHere ? length + 1 : length);
            int[] firstLines = wholeEvents(lines, atEnd && (endsHere || isEventOver()), length > Lines.MAX_LENGTH);
            if (lines.count() > 0) {
                put(window, data, length, lines, firstLines);
            } else if (!atEnd) {
                continue;
            }
            examined = atEnd ? size : offset;
            return atEnd ? Read.CAUGHT_UP : Read.MORE;
        }
    }

    /**
     * Drops the lines of a last event that may go on, unless it has reached the limit alone.
     *
     * @return the first line of each event, or null if each line is one
     */
    private int @Nullable [] wholeEvents(Lines lines, boolean lastIsOver, boolean atLimit) {
        int[] firstLines = settings.multiline()
                .map(rule -> rule.firstLines(lines.toBatch(0)))
                .orElse(null);
        holdsLines = firstLines != null && firstLines.length > (atLimit ? 1 : 0) && !lastIsOver;
        if (firstLines == null || !holdsLines) {
            return firstLines;
        }
        lines.keepFirst(firstLines[firstLines.length - 1]);
        return Arrays.copyOf(firstLines, firstLines.length - 1);
    }

    /** Puts lines of a buffer, whose first {@code real} bytes are in the file. */
    private void put(byte[] window, byte[] data, int real, Lines lines, int @Nullable [] firstLines)
            throws IOException {
        Column lineOffsets = lines.offsets(offset);
        Column offsets = firstLines == null
                ? lineOffsets
                : Column.ofNumbers(
                        IntStream.of(firstLines).mapToLong(lineOffsets::number).toArray());
        Span span = advance(window, data, Math.min(real, lines.end()));
        Map<String, Column> headers = new LinkedHashMap<>(group.headers());
        settings.fileHeader().ifPresent(name -> headers.put(name, Column.of(origin.toString())));
        if (settings.offsetHeader()) {
            headers.put("byteoffset", offsets);
        }
        lines.dropCarriageReturns();
        events += lines.count();
        context.put((firstLines == null ? lines : lines.joinedAt(firstLines))
                .toBatch(context.clock().millis())
                .withHeaders(headers)
                .at(span, offsets));
    }

    private void setAside(byte[] window, byte[] data, int length) throws IOException {
        inOverlong = data[length - 1] != '\n';
        Batch piece = new BatchBuilder()
                .add(data, 0, inOverlong ? length : length - 1)
                .build(context.clock().millis());
        context.deadLetter(
                piece,
                "the part at byte " + offset + " of a line of more than " + Lines.MAX_LENGTH + " bytes in " + origin);
        context.put(Batch.marker(advance(window, data, length)));
    }

    private Span advance(byte[] window, byte[] data, int length) {
        content = content.extend(window, data, length);
        offset += length;
        return span(offset - length, Span.Kind.PERISHABLE);
    }

    /** Tells the channels where the file is, without any event. */
    void announce() throws IOException {
        context.put(Batch.marker(span(offset, Span.Kind.PERISHABLE)));
    }

    /** Lets the channels forget the file. */
    void retire() throws IOException {
        close();
        context.put(Batch.marker(span(offset, Span.Kind.LAST)));
    }

    private Span span(long from, Span.Kind kind) {
        return new Span(stream, begin, from, offset, new Note(inode, born, content, inOverlong, origin).encode(), kind);
    }

    private @Nullable FileChannel open() throws IOException {
        if (channel == null && seen != null && !isMissing()) {
            channel = seen.open();
        }
        return channel;
    }

    @Override
    public void close() throws IOException {
        if (channel != null) {
            channel.close();
            channel = null;
        }
    }
}
