package dev.millrace.records.text;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Arrays;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a text file, which may resume where an earlier run stopped and may stop before an unfinished record.
 * Offsets count the UTF-8 bytes from {@link TextInput}, so they do not depend on charset or compression.
 *
 * <p>A parser reads its header from {@link #text}, and then calls {@link #skipLoaded} and {@link #split}, in that order.
 */
public final class TextFile {
    /**
     * The offset of the first record that has not been loaded.
     *
     * @param rereadsCutRecord whether a record that runs across the offset is read again whole, and is no error
     */
    public record Start(long offset, boolean rereadsCutRecord) {
        public static final Start BEGINNING = new Start(0, false);
    }

    /** Tells whether the program that writes the file may still be appending to it. */
    public interface Writer {
        Writer DONE = terminatesRecords -> false;

        /**
         * Returns whether a last record without a line end may still be incomplete.
         *
         * @param terminatesRecords whether the part that an earlier run loaded ended with a line end
         */
        boolean mayContinue(boolean terminatesRecords) throws IOException;
    }

    /** The last record that an earlier run loaded has since grown. It is thrown before any record is passed on. */
    public static final class CutRecordException extends IOException {
        CutRecordException(long line) {
            super("line " + line + " was loaded before it was complete");
        }
    }

    /** The text from a later record on, and the line on which that record begins. */
    private record Continuation(InputStream text, long line) {}

    private final String name;
    private final Start start;
    private final Writer writer;
    private InputStream text;
    private long headerBytes;
    private long line = 1;
    private boolean terminatesRecords;
    private int heldBack;
    private @Nullable Continuation continuation;
    private boolean hasRecords;
    private OptionalLong lineAfterCut = OptionalLong.empty();

    /** The stream must come from {@link TextInput#open}. */
    public TextFile(InputStream text, String name, Start start, Writer writer) {
        this.text = text;
        this.name = name;
        this.start = start;
        this.writer = writer;
    }

    /** Has the parser read only its header from the file's beginning, and then go on with the records in another stream. */
    public void continueWith(InputStream records, long firstLine) {
        continuation = new Continuation(records, firstLine);
    }

    public String name() {
        return name;
    }

    /** Returns the text from its beginning. The stream supports marks. */
    public InputStream text() {
        return text;
    }

    /** Records how much of {@link #text} the parser has consumed as a header. */
    public void skippedHeader(long bytes, int lines) {
        headerBytes = bytes;
        line += lines;
    }

    /**
     * Skips the records that an earlier run loaded. They are still scanned, to count lines and find the last boundary.
     */
    public void skipLoaded(Chunk.Framing framing) throws IOException {
        if (start.offset() <= headerBytes) {
            terminatesRecords = start.offset() > 0;
            return;
        }
        Chunk.split(new LimitedStream(text, start.offset() - headerBytes), name, line, framing, chunk -> {
            if (chunk.length() > 0) {
                terminatesRecords = isLineEnd(chunk.data()[chunk.length() - 1]);
            }
            if (chunk.isLast()) {
                resumeAfter(chunk, framing);
            }
        });
    }

    private void resumeAfter(Chunk last, Chunk.Framing framing) throws IOException {
        int whole = framing.boundary(last.data(), last.length());
        byte[] tail = Arrays.copyOfRange(last.data(), whole, last.length());
        terminatesRecords |= tail.length == 0;
        if (tail.length == 0 || (isAtLineEnd() && isWholeRecord(tail, framing))) {
            line = last.line(last.length());
        } else if (start.rereadsCutRecord()) {
            line = last.line(whole);
            text = new SequenceInputStream(new ByteArrayInputStream(tail), text);
        } else {
            throw new CutRecordException(last.line(whole));
        }
    }

    private boolean isAtLineEnd() throws IOException {
        text.mark(1);
        int next = text.read();
        text.reset();
        return terminatesRecords || next < 0 || isLineEnd(next);
    }

    private static boolean isWholeRecord(byte[] tail, Chunk.Framing framing) {
        byte[] ended = Arrays.copyOf(tail, tail.length + 2);
        ended[tail.length] = '\r';
        ended[tail.length + 1] = '\n';
        return framing.boundary(ended, ended.length) >= tail.length;
    }

    private static boolean isLineEnd(int next) {
        return next == '\n' || next == '\r';
    }

    /** Cuts the rest of the text into chunks. */
    public void split(Chunk.Framing framing, Chunk.Receiver receiver) throws IOException {
        Continuation rest = continuation != null ? continuation : new Continuation(text, line);
        Chunk.split(rest.text(), name, rest.line(), framing, chunk -> {
            hasRecords |= !chunk.isLast();
            receiver.accept(chunk.isLast() ? withoutUnfinishedRecord(chunk, framing) : chunk);
        });
    }

    private Chunk withoutUnfinishedRecord(Chunk last, Chunk.Framing framing) throws IOException {
        if (writer.equals(Writer.DONE)) {
            return last;
        }
        int whole = framing.boundary(last.data(), last.length());
        if ((hasRecords || whole > 0) && framing.isStateless()) {
            lineAfterCut = OptionalLong.of(last.line(whole));
        }
        if (whole == last.length() || !writer.mayContinue(terminatesRecords)) {
            return last;
        }
        heldBack = last.length() - whole;
        return last.upTo(whole);
    }

    /** Returns how many bytes at the end were left for a later run, because their record may be unfinished. */
    public int heldBack() {
        return heldBack;
    }

    /**
     * Returns the line on which the bytes that were {@linkplain #heldBack held back} begin, if the file can be cut there: at least
     * one record lies before them, and a parser needs nothing but the header to go on from there.
     */
    public OptionalLong lineAfterCut() {
        return lineAfterCut;
    }
}
