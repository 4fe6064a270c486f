package dev.millrace.sources.taildir;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Metric;
import dev.millrace.api.Span;
import dev.millrace.api.source.SourceContext;
import dev.millrace.sources.container.ContainerNames;
import dev.millrace.sources.container.Messages;
import dev.millrace.sources.lines.Lines;
import dev.millrace.sources.taildir.WholeEvents.Ending;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the text of one generation into events. */
final class EventReader {
    private static final Logger LOG = LoggerFactory.getLogger(EventReader.class);
    private static final Metric MALFORMED = Metric.counter("MalformedLineCount");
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
    private final Log log;
    private final Generation file;
    private final ReadPosition position;

    /** The last {@link Generation#revision} that was read to its end, apart from an unfinished line or event. */
    private long examined = -1;

    /** What the end of that revision was taken to end. */
    private Ending examinedEnding = Ending.NOTHING;

    /** Whether whole lines wait for the rest of their event. */
    private boolean holdsLines;

    private long events;

    EventReader(TaildirSource settings, SourceContext context, LossReporter losses, Log log, Generation file) {
        this.settings = settings;
        this.context = context;
        this.losses = losses;
        this.log = log;
        this.file = file;
        position = file.position();
    }

    Generation file() {
        return file;
    }

    long events() {
        return events;
    }

    /** Whether there are new bytes, or an unfinished line or event that need not wait any longer. */
    boolean needsReading() {
        if (file.isFinished() || file.seen() == null || (file.misses() > 0 && !file.isOpen())) {
            return false;
        }
        boolean isDue = examined != file.revision() || (holdsLines && heir() != null);
        return file.isArchived()
                ? isDue || file.isUnchangedFor(ARCHIVE_TIMEOUT)
                : file.size() > position.offset() && (isDue || ending(null).compareTo(examinedEnding) > 0);
    }

    /** Returns what the present end of the text ends, given the damage that an archive has there. */
    private Ending ending(@Nullable String damage) {
        boolean isComplete = file.isArchived()
                ? damage == null || file.isUnchangedFor(ARCHIVE_TIMEOUT)
                : file.isUnchangedFor(settings.idleTimeout());
        if (isComplete) {
            return Ending.LINE;
        }
        return settings.multiline()
                        .filter(rule -> log.successor(file) != null || file.isUnchangedFor(rule.timeout()))
                        .isPresent()
                ? Ending.EVENT
                : Ending.NOTHING;
    }

    /** Returns the generation that can take a {@link Handoff} from this one, or null. */
    private @Nullable Generation heir() {
        Generation next = settings.hasContainerLogs() && file.handoff() == null ? log.successor(file) : null;
        boolean isFree = next != null && next.position().offset() == 0 && !next.isFinished() && !log.isHeir(next);
        return isFree ? next : null;
    }

    /** Whether an archive's last lines may go on in a generation that no scan has found yet. */
    private boolean awaitsSuccessor() {
        return settings.hasContainerLogs()
                && file.isArchived()
                && log.successor(file) == null
                && !file.isUnchangedFor(ARCHIVE_TIMEOUT);
    }

    /** Puts the next events. */
    Result read() throws IOException {
        long offset = position.offset();
        long left = file.isArchived() ? Long.MAX_VALUE : file.size() - offset;
        if (left <= 0 || file.isFinished()) {
            return Result.CAUGHT_UP;
        }
        Content text = file.content();
        byte[] inherited = offset == 0 && settings.hasContainerLogs() ? log.inheritedBy(file) : new byte[0];
        if (text == null || inherited == null || position.read().offset() != offset) {
            return Result.DISPLACED;
        }
        Handoff handoff = file.handoff();
        long toEdge = handoff == null ? Long.MAX_VALUE : handoff.distanceToEdge(offset);
        long longest = Lines.MAX_LENGTH + (long) file.group().encoding().width();
        for (long limit = CHUNK; ; limit *= 4) {
            int wanted = (int) Math.min(Math.min(left, toEdge), Math.min(limit, longest));
            byte[] data = new byte[wanted + 1];
            int length = text.read(data, wanted, offset);
            // Verified after the read, so that bytes written after a truncation are never taken for the old file's.
            byte[] window = position.read().verify(text);
            if (window == null || (!file.isArchived() && (length < wanted || isReplacedAhead(text)))) {
                return Result.DISPLACED;
            }
            if (handoff != null && handoff.contains(offset) && length > 0) {
                context.put(Batch.marker(file.advance(window, data, length, false)));
                return Result.MORE;
            }
            String damage = text.damage();
            Chunk chunk = new Chunk(
                    offset,
                    inherited,
                    window,
                    data,
                    length,
                    file.group().encoding().detect(text, data, length));
            if (settings.hasContainerLogs()) {
                chunk.limitLines(ContainerEvents.MAX_RECORDS);
            }
            if (skipPadding(chunk) || deadLetterOverlong(chunk)) {
                return Result.MORE;
            }
            if (chunk.length == length && (length < wanted || length == left)) {
                return readLast(chunk, damage);
            }
            Ending ending = chunk.length == toEdge ? Ending.LINE : Ending.NOTHING;
            if (putEvents(chunk, chunk.lines(chunk.length, ending == Ending.LINE), ending) || putAtLimit(chunk)) {
                return Result.MORE;
            }
        }
    }

    /** Puts the events at the end of the text. Those that are unfinished wait, are handed off, or are put as they are. */
    private Result readLast(Chunk chunk, @Nullable String damage) throws IOException {
        Ending ending = ending(damage);
        Generation heir = chunk.isAtLimit() ? null : heir();
        boolean endsLine = ending == Ending.LINE && damage == null;
        Lines lines = chunk.lines(endsLine && !file.isArchived() ? chunk.wholeCharacters() : chunk.length, endsLine);
        int linesEnd = lines.count() == 0 ? 0 : lines.end();
        // Only lines that have their line feed can be handed off.
        boolean mayGoOn = (heir != null || awaitsSuccessor()) && linesEnd <= chunk.length;
        long linesEndAt = position.offset() + Math.min(linesEnd, chunk.length);
        boolean hasPut = putEvents(chunk, lines, mayGoOn ? Ending.NOTHING : ending) || putAtLimit(chunk);
        holdsLines = position.offset() < linesEndAt;
        if (heir != null && holdsLines) {
            if (!hasPut) {
                file.handOff(linesEnd, heir);
            }
            return Result.MORE;
        }
        examined = file.revision();
        examinedEnding = ending;
        if (file.isArchived() && ending == Ending.LINE && !holdsLines) {
            if (damage != null) {
                losses.damaged(file, damage);
            }
            file.finish();
        }
        return Result.CAUGHT_UP;
    }

    /**
     * Whether the file was replaced although the bytes before the offset match. At a small offset or inside a hole
     * those bytes prove too little, so all the known text is compared.
     */
    private boolean isReplacedAhead(Content text) throws IOException {
        Fingerprint read = position.read();
        return (read.offset() <= Fingerprint.WINDOW || read.head() == read.tail()) && !position.isHeldBy(text);
    }

    /**
     * Skips the NULs that a file begins with when its writer kept its old offset through a truncation, and a byte order mark
     * that nothing follows yet.
     */
    private boolean skipPadding(Chunk chunk) throws IOException {
        int padding = position.inOverlong() ? 0 : chunk.padding();
        if (padding > 0) {
            skip(chunk, padding, false);
        }
        return padding > 0;
    }

    /** Makes a dead letter of the next piece of a line that is over the limit, if the chunk begins with one. */
    private boolean deadLetterOverlong(Chunk chunk) throws IOException {
        int lineFeed = chunk.encoding.indexOfLineFeed(chunk.data, 0, chunk.length);
        int length = chunk.encoding.wholeUnits(chunk.length);
        if (length == 0 || !(position.inOverlong() || (lineFeed < 0 && length > Lines.MAX_LENGTH))) {
            return false;
        }
        Batch piece = new BatchBuilder()
                .add(chunk.data, 0, lineFeed < 0 ? length : lineFeed)
                .build(context.clock().millis());
        context.deadLetter(
                piece,
                "the part at byte " + position.offset() + " of a line of more than " + Lines.MAX_LENGTH + " bytes in "
                        + file.names().origin());
        skip(chunk, lineFeed < 0 ? length : lineFeed + chunk.encoding.width(), lineFeed < 0);
        return true;
    }

    /** Moves past bytes that give no event. Inherited lines cannot go on beyond them, and are put as they are. */
    private void skip(Chunk chunk, int length, boolean endsInOverlong) throws IOException {
        WholeEvents inherited = wholeEvents(chunk, new Lines(chunk.data, 0, 0), Ending.LINE);
        put(inherited, file.advance(chunk.window, chunk.data, length, endsInOverlong));
    }

    /** Puts the whole events among a chunk's lines, and returns whether there were any. */
    private boolean putEvents(Chunk chunk, Lines lines, Ending ending) throws IOException {
        WholeEvents whole = wholeEvents(chunk, lines, ending);
        if (whole.end() <= 0) {
            return false;
        }
        if (position.offset() == 0 && chunk.encoding.misreads(chunk.data, chunk.length)) {
            LOG.warn("Source {} garbles {}, which is in UTF-16; set charset = UTF-16", context.name(), file.path());
        }
        put(whole, file.advance(chunk.window, chunk.data, Math.min(chunk.length, whole.end()), false));
        return true;
    }

    /** Puts an unfinished event as it is if it has reached a limit, and returns whether it did. */
    private boolean putAtLimit(Chunk chunk) throws IOException {
        return chunk.isAtLimit() && putEvents(chunk, chunk.lines(chunk.length, false), Ending.LINE);
    }

    private WholeEvents wholeEvents(Chunk chunk, Lines lines, Ending ending) {
        return settings.hasContainerLogs()
                ? new ContainerEvents(chunk.inherited, lines, position.offset(), settings, ending)
                : new TextEvents(lines, position.offset(), settings.multiline(), ending);
    }

    private void put(WholeEvents whole, Span span) throws IOException {
        HeaderValues offsets = whole.offsets();
        Batch batch = whole.toBatch(context.clock().millis());
        Map<String, HeaderValues> headers = new LinkedHashMap<>();
        if (settings.hasContainerLogs()) {
            headers.putAll(
                    ContainerNames.headers(file.names().log(), file.names().target()));
            headers.putAll(batch.headers());
            context.counter(MALFORMED)
                    .inc(IntStream.range(0, batch.size())
                            .filter(batch.header(Messages.MALFORMED)::has)
                            .count());
        }
        headers.putAll(file.group().headers());
        settings.fileHeader()
                .ifPresent(name ->
                        headers.put(name, HeaderValues.of(file.names().origin().toString())));
        if (settings.offsetHeader()) {
            headers.put("byteoffset", offsets);
        }
        events += batch.size();
        context.put(
                batch.size() == 0
                        ? Batch.marker(span)
                        : batch.withHeaders(headers).at(span, offsets));
    }
}
