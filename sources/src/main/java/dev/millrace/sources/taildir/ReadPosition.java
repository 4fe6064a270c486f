package dev.millrace.sources.taildir;

import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.source.SourceContext;
import java.io.IOException;
import java.util.Arrays;

/**
 * How far a generation's stream has been read, with the fingerprints that recognise its text in any file. It knows
 * nothing of paths or inodes.
 */
final class ReadPosition {
    private final String stream;
    private final long begin;
    private long offset;
    private long delivered;
    private Fingerprint read;
    private Fingerprint known;
    private boolean inOverlong;

    /** The first bytes of the text. They recognise a copy that is too short to be checked against a fingerprint. */
    private byte[] head = {};

    ReadPosition(Position position, Checkpoint stored) {
        stream = position.stream();
        begin = position.begin();
        offset = position.offset();
        delivered = begin;
        read = stored.read();
        known = stored.known();
        inOverlong = stored.inOverlong() && read.offset() == offset;
    }

    String stream() {
        return stream;
    }

    long offset() {
        return offset;
    }

    /** Returns the offset before which nothing would have to be read again, even if the channels were lost. */
    long deliveredOffset(SourceContext context) {
        raiseDelivered(context.deliveredOffset(stream));
        return delivered;
    }

    /** Records that the text before an offset is delivered. After a restart the channels may not know that at first. */
    void raiseDelivered(long until) {
        delivered = Math.max(delivered, Math.min(until, offset));
    }

    /** Returns the fingerprint of the text that has been read. */
    Fingerprint read() {
        return read;
    }

    /** Returns the fingerprint of the text that has been seen, whether it has been read or not. */
    Fingerprint known() {
        return known;
    }

    /** Whether the offset is inside a line that exceeds the length limit. */
    boolean inOverlong() {
        return inOverlong;
    }

    /** Whether the text ends before the offset, as it does in a copy that lacks the last lines that were read. */
    boolean isPastEnd() {
        return read.offset() < offset;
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

    /**
     * Extends the known text to the end of a file, so that unread text can be recognised in a copy too.
     *
     * @param limit the most bytes to take into account
     * @param mayBeTruncated whether the file can change meanwhile. The new fingerprints are then verified, since after
     *     a truncation they would describe the next generation.
     * @param width the bytes in a code unit of the text
     */
    void observe(Content text, long limit, boolean mayBeTruncated, int width) throws IOException {
        byte[] start = head.length < Fingerprint.WINDOW ? text.head() : head;
        Fingerprint resumed = read.offset() > offset ? Fingerprint.of(text, offset) : read;
        long end = text.length(limit);
        // Writers that map their file fill it with NULs first, and overwrite those later.
        Fingerprint now = end > known.offset() && !endsInNul(text, end, width) ? Fingerprint.of(text, end) : known;
        if (!mayBeTruncated || (known.verify(text) != null && now.verify(text) != null)) {
            read = resumed;
            known = now;
            head = start;
        }
    }

    private static boolean endsInNul(Content text, long end, int width) throws IOException {
        byte[] last = text.bytes(Math.max(0, end - width), width);
        return Arrays.equals(last, new byte[last.length]);
    }

    /** Shortens the known text to the length that a copy has. */
    void limitTo(Content copy, long length) throws IOException {
        if (length < known.offset()) {
            known = Fingerprint.of(copy, length);
            read = length < read.offset() ? known : read;
        }
    }

    /**
     * Moves the offset past the first bytes of a buffer.
     *
     * @param window the bytes before the offset, as {@link Fingerprint#verify} returned them
     */
    void advance(byte[] window, byte[] data, int length, boolean endsInOverlong) {
        moveTo(read.extend(window, data, length), endsInOverlong);
    }

    /** Moves the offset to the start of a later line, and counts all text before it as delivered. */
    void skipTo(Fingerprint end) {
        moveTo(end, false);
        raiseDelivered(offset);
    }

    private void moveTo(Fingerprint end, boolean endsInOverlong) {
        read = end;
        known = read.offset() > known.offset() ? read : known;
        inOverlong = endsInOverlong;
        offset = end.offset();
    }

    /** Returns the span of the last {@code length} bytes that were read. */
    Span span(long length, String note, Span.Kind kind) {
        return new Span(stream, begin, offset - length, offset, note, kind);
    }
}
