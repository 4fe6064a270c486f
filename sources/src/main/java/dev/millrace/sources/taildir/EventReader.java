package dev.millrace.sources.taildir;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Span;
import dev.millrace.api.source.SourceContext;
import dev.millrace.sources.lines.Lines;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns the text of one generation into events. */
final class EventReader {
    private static final int CHUNK = 512 << 10;

    /** An archive that breaks off counts as damaged, not as still being written, once it has not grown for this long. */
    private static final Duration ARCHIVE_TIMEOUT = Duration.ofSeconds(10);

    /** The outcome of a read. */
    enum Result {
        MORE,
        CAUGHT_UP,
        /** The file has moved, or no longer has the content that was read so far. */
        DISPLACED
    }

    private final TaildirSource settings;
    private final SourceContext context;
    private final LossReporter losses;
    private final Generation file;
    private final ReadPosition position;

    /** The last {@link Generation#revision} that was read to its end, apart from an unfinished line or event. */
    private long examined = -1;

    /** Whether whole lines wait for the rest of their event. */
    private boolean holdsLines;

    private boolean isSuperseded;
    private long events;

    EventReader(TaildirSource settings, SourceContext context, LossReporter losses, Generation file) {
        this.settings = settings;
        this.context = context;
        this.losses = losses;
        this.file = file;
        position = file.position();
    }

    Generation file() {
        return file;
    }

    long events() {
        return events;
    }

    /** Says whether the writer has gone on to a later generation, so that the last event need not wait for more lines. */
    void setSuperseded(boolean superseded) {
        isSuperseded = superseded;
    }

    /** Whether there are new bytes, or an unfinished line whose time is up. */
    boolean needsReading() {
        if (file.isFinished() || file.seen() == null || (file.misses() > 0 && !file.isOpen())) {
            return false;
        }
        boolean isNew = examined != file.revision();
        return file.isArchived()
                ? isNew || file.isUnchangedFor(ARCHIVE_TIMEOUT)
                : file.size() > position.offset() && (isNew || isIdle() || (holdsLines && isEventOver()));
    }

    private boolean isIdle() {
        return file.isUnchangedFor(settings.idleTimeout());
    }

    private boolean isEventOver() {
        return settings.multiline()
                .map(rule -> isSuperseded || file.isUnchangedFor(rule.timeout()))
                .orElse(true);
    }

    /** Puts the next events. */
    Result read() throws IOException {
        long offset = position.offset();
        long left = file.isArchived() ? Long.MAX_VALUE : file.size() - offset;
        if (left <= 0 || file.isFinished()) {
            return Result.CAUGHT_UP;
        }
        Content text = file.content();
        if (text == null || position.read().offset() != offset) {
            return Result.DISPLACED;
        }
        for (long limit = CHUNK; ; limit *= 4) {
            int wanted = (int) Math.min(left, Math.min(limit, Lines.MAX_LENGTH + 1L));
            byte[] data = new byte[wanted + 1];
            int length = text.read(data, wanted, offset);
            // Verified after the read, so that bytes written after a truncation are never taken for the old file's.
            byte[] window = position.read().verify(text);
            if (window == null || (!file.isArchived() && (length < wanted || isReplacedAhead(text)))) {
                return Result.DISPLACED;
            }
            boolean atEnd = length < wanted || length == left;
            if (skipHole(window, data, length) || deadLetterOverlong(window, data, length)) {
                return Result.MORE;
            }
            boolean isComplete = atEnd && (file.isArchived() ? text.damage() == null : isIdle());
            boolean endsInLine = isComplete && length > 0 && data[length - 1] != '\n';
            data[length] = '\n';
            Lines lines = new Lines(
                    data, offset == 0 ? Lines.byteOrderMark(data, length) : 0, endsInLine ? length + 1 : length);
            int[] firstLines = wholeEvents(lines, isComplete || (atEnd && isEventOver()), length > Lines.MAX_LENGTH);
            if (lines.count() > 0) {
                put(window, data, length, lines, firstLines);
            } else if (!atEnd) {
                continue;
            }
            if (atEnd) {
                reachedEnd(text.damage());
            }
            return atEnd ? Result.CAUGHT_UP : Result.MORE;
        }
    }

    /**
     * Whether the file was replaced although the bytes before the offset match. At a small offset or inside a hole
     * those bytes prove too little, so all the known text is compared.
     */
    private boolean isReplacedAhead(Content text) throws IOException {
        Fingerprint read = position.read();
        return (read.offset() <= Fingerprint.WINDOW || read.head() == read.tail()) && !position.isHeldBy(text);
    }

    private void reachedEnd(@Nullable String damage) {
        examined = file.revision();
        if (file.isArchived() && (damage == null || file.isUnchangedFor(ARCHIVE_TIMEOUT))) {
            if (damage != null) {
                losses.damaged(file, damage);
            }
            file.finish();
        }
    }

    /** Skips the NULs that a file begins with when its writer kept its old offset through a truncation. */
    private boolean skipHole(byte[] window, byte[] data, int length) throws IOException {
        int end = 0;
        while (end < length && data[end] == 0) {
            end++;
        }
        if (end == 0 || !Arrays.equals(window, new byte[window.length]) || position.inOverlong()) {
            return false;
        }
        context.put(Batch.marker(file.advance(window, data, end, false)));
        return true;
    }

    /** Makes a dead letter of the next piece of a line that is over the limit, if the buffer begins with one. */
    private boolean deadLetterOverlong(byte[] window, byte[] data, int length) throws IOException {
        int lineFeed = Lines.indexOfLineFeed(data, 0, length);
        if (length == 0 || !(position.inOverlong() || (lineFeed < 0 && length > Lines.MAX_LENGTH))) {
            return false;
        }
        Batch piece = new BatchBuilder()
                .add(data, 0, lineFeed < 0 ? length : lineFeed)
                .build(context.clock().millis());
        context.deadLetter(
                piece,
                "the part at byte " + position.offset() + " of a line of more than " + Lines.MAX_LENGTH + " bytes in "
                        + file.names().origin());
        context.put(Batch.marker(file.advance(window, data, lineFeed < 0 ? length : lineFeed + 1, lineFeed < 0)));
        return true;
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
        HeaderValues lineOffsets = lines.offsets(position.offset());
        HeaderValues offsets = firstLines == null
                ? lineOffsets
                : HeaderValues.ofNumbers(
                        IntStream.of(firstLines).mapToLong(lineOffsets::number).toArray());
        Span span = file.advance(window, data, Math.min(real, lines.end()), false);
        Map<String, HeaderValues> headers = new LinkedHashMap<>(file.group().headers());
        settings.fileHeader()
                .ifPresent(name ->
                        headers.put(name, HeaderValues.of(file.names().origin().toString())));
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
}
