package dev.millrace.records.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.page.Bytes;
import dev.millrace.records.text.ByteSearch;
import dev.millrace.records.text.Chunk;
import dev.millrace.records.text.Newline;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the fields of CSV records, without copying them. The thread that cuts a file into chunks and those that parse the
 * chunks all use this, so they agree on where each record ends. Not thread-safe.
 */
public final class CsvTokenizer implements Chunk.Framing {
    private static final byte CR = '\r';
    private static final byte LF = '\n';
    private static final int UNFINISHED = -1;
    private static final int NOT_CLOSED = -2;

    // The forms of a field. They are bytes, because storing a reference costs a write barrier.
    private static final byte BARE = 0;
    private static final byte QUOTED = 1;
    private static final byte ESCAPED = 2;

    private final CsvDialect dialect;
    private final byte[] delimiter;
    private final byte[] comment;
    private final byte @Nullable [] onlyLineEnd;
    private final int quote;
    private final int escape;

    /** Whether a field without quotes ends at the first delimiter byte, CR or LF, and is not trimmed. */
    private final boolean isSimple;

    private byte[] data = {};
    private int limit;
    private boolean moreFollows;
    private boolean spansLines;
    private int[] starts = new int[16];
    private int[] ends = new int[16];
    private byte[] forms = new byte[16];
    private int fields;
    private int end;
    private @Nullable String problem;

    public CsvTokenizer(CsvDialect dialect) {
        this.dialect = dialect;
        delimiter = dialect.delimiter().getBytes(UTF_8);
        comment = dialect.comment().getBytes(UTF_8);
        onlyLineEnd = dialect.lineEnd().map(Newline::bytes).orElse(null);
        quote = dialect.quote();
        escape = dialect.escape() == CsvDialect.NONE ? quote : dialect.escape();
        isSimple = delimiter.length == 1 && onlyLineEnd == null && !dialect.trim();
    }

    /** Returns the number of fields in the record, which is 0 for a comment or an empty line. */
    public int fields() {
        return fields;
    }

    public int start(int field) {
        return starts[field];
    }

    public int end(int field) {
        return ends[field];
    }

    /** Returns the index at which the record ends, before its line end. */
    public int end() {
        return end;
    }

    public boolean isQuoted(int field) {
        return forms[field] != BARE;
    }

    /** Whether a field's value differs from its bytes; see {@link #unescape}. */
    public boolean isEscaped(int field) {
        return forms[field] == ESCAPED;
    }

    /** Describes a quoting error in the record, or returns null if there is none. */
    public @Nullable String problem() {
        return problem;
    }

    /** Returns whether all fields from {@code first} on are unquoted and hold only spaces. */
    public boolean isBlankFrom(int first) {
        for (int field = first; field < fields; field++) {
            if (isQuoted(field) || skipSpaces(starts[field]) < ends[field]) {
                return false;
            }
        }
        return true;
    }

    /**
     * Tokenizes the record at {@code from}, and returns the start of the next. The range must hold only whole records.
     */
    public int next(byte[] bytes, int from, int to) {
        data = bytes;
        limit = to;
        moreFollows = false;
        return record(from);
    }

    /** A record spans lines only if a quote stays open at a line end, so only such lines are fully tokenized. */
    @Override
    public int boundary(byte[] bytes, int length) {
        data = bytes;
        limit = length;
        limit = lineStart(onlyLineEnd == null ? Chunk.lastLineEnd(bytes, length) : length, 0);
        moreFollows = true;
        int recordEnd = 0;
        for (int at = 0; quote != CsvDialect.NONE && (at = ByteSearch.find(data, at, limit, (byte) quote)) < limit; ) {
            int valueEnd = endOnItsLine(at);
            if (valueEnd < 0) {
                int start = lineStart(at, recordEnd);
                recordEnd = record(start);
                if (recordEnd == UNFINISHED) {
                    return start;
                }
            }
            at = valueEnd < 0 ? recordEnd : valueEnd;
        }
        return limit;
    }

    /**
     * Returns the end of a quoted field that closes on its own line. The result is negative if it does not, or if the
     * quote may not be the start of a field.
     */
    private int endOnItsLine(int opening) {
        if (delimiter.length > 1
                || (opening > 0 && data[opening - 1] != delimiter[0] && lineStart(opening, opening - 1) < opening)) {
            return NOT_CLOSED;
        }
        fields = 0;
        int fieldEnd = quoted(opening + 1);
        return spansLines ? NOT_CLOSED : fieldEnd;
    }

    private int lineStart(int from, int floor) {
        int at = from;
        while (at > floor
                && !(onlyLineEnd == null
                        ? data[at - 1] == LF || data[at - 1] == CR
                        : at >= onlyLineEnd.length && lineEndLength(at - onlyLineEnd.length) > 0)) {
            at--;
        }
        return at;
    }

    private int record(int from) {
        fields = 0;
        problem = null;
        if (lineEndLength(from) > 0 || (comment.length > 0 && ByteSearch.startsWith(data, from, limit, comment))) {
            return endRecord(lineEnd(from));
        }
        for (int at = from; ; at += delimiter.length) {
            at = isSimple ? addBareFields(at) : at;
            int start = dialect.trim() ? skipSpaces(at) : at;
            if (start < limit && data[start] == quote) {
                at = quoted(start + 1);
                if (at == UNFINISHED && moreFollows) {
                    return UNFINISHED;
                }
                if (at < 0) {
                    problem = "a quote is not closed, or not within max_quoted_size_limit" + escapeHint();
                    add(start, start, QUOTED);
                    return endRecord(lineEnd(start));
                }
            } else {
                at = fieldEnd(start);
                add(start, dialect.trim() ? ByteSearch.trimEnd(data, start, at) : at, BARE);
            }
            if (at == limit || lineEndLength(at) > 0) {
                return endRecord(at);
            }
        }
    }

    /**
     * Adds the fields from an index on that have no quote and end at a delimiter, and returns the start of the first other one.
     * It finds all delimiters in eight bytes at once, so a short field costs no search of its own.
     */
    private int addBareFields(int from) {
        byte[] bytes = data;
        int start = from;
        for (int at = from; at <= limit - Long.BYTES; at += Long.BYTES) {
            long word = ByteSearch.word(bytes, at);
            long stops = ByteSearch.matches(word, (byte) quote) | ByteSearch.matchesBelow(word, (byte) (CR + 1));
            long delimiters = ByteSearch.matches(word, delimiter[0]);
            stops &= ~delimiters;
            // The lowest bit of the stops, less one, covers the bytes before it.
            for (delimiters &= (stops & -stops) - 1; delimiters != 0; delimiters &= delimiters - 1) {
                int fieldEnd = at + (Long.numberOfTrailingZeros(delimiters) >>> 3);
                add(start, fieldEnd, BARE);
                start = fieldEnd + 1;
            }
            if (stops != 0) {
                break;
            }
        }
        return start;
    }

    private int endRecord(int at) {
        end = at;
        return at + lineEndLength(at);
    }

    /**
     * Adds the quoted field whose value starts at {@code from}. Returns the index of the delimiter or line end after
     * it, or {@link #UNFINISHED} or {@link #NOT_CLOSED}.
     */
    private int quoted(int from) {
        byte form = QUOTED;
        spansLines = false;
        for (int at = from; at < limit; at++) {
            byte next = data[at];
            if (next == quote || next == escape) {
                if (isEscape(at, limit)
                        && !(dialect.strayQuotes() && next == quote && isFieldEnd(skipSpaces(at + 2)))) {
                    form = ESCAPED;
                    at++;
                } else if (next == quote && (!dialect.strayQuotes() || isFieldEnd(skipSpaces(at + 1)))) {
                    if (spansLines && !isFieldEnd(skipSpaces(at + 1))) {
                        return NOT_CLOSED; // This quote opens a value of a later row.
                    }
                    add(from, at, form);
                    return afterQuote(skipSpaces(at + 1));
                }
            } else if (next == LF || next == CR) {
                form = ESCAPED;
                spansLines = true;
                if (at - from > dialect.maxQuoted()) {
                    return NOT_CLOSED;
                }
            }
        }
        return UNFINISHED;
    }

    /** Returns whether the quote or escape character at this index escapes the byte after it. */
    private boolean isEscape(int at, int to) {
        return at + 1 < to && (data[at + 1] == quote || (data[at + 1] == escape && data[at] == escape));
    }

    private int afterQuote(int at) {
        if (isFieldEnd(at)) {
            return at;
        }
        problem = "text follows a closing quote; a quote inside quotes must be doubled" + escapeHint();
        return fieldEnd(at);
    }

    private String escapeHint() {
        return escape == quote ? "" : "; if a value ends in " + (char) escape + ", set escape to the quote";
    }

    private boolean isFieldEnd(int at) {
        return at == limit || lineEndLength(at) > 0 || ByteSearch.startsWith(data, at, limit, delimiter);
    }

    private int fieldEnd(int from) {
        int at = ByteSearch.find(data, from, limit, delimiter[0], LF, CR);
        while ((delimiter.length > 1 || onlyLineEnd != null) && !isFieldEnd(at)) {
            at = ByteSearch.find(data, at + 1, limit, delimiter[0], LF, CR);
        }
        return at;
    }

    private int lineEnd(int from) {
        int at = from;
        while (at < limit && lineEndLength(at) == 0) {
            at++;
        }
        return at;
    }

    private int lineEndLength(int at) {
        if (at >= limit || (data[at] != LF && data[at] != CR)) {
            return 0;
        }
        if (onlyLineEnd != null) {
            return ByteSearch.startsWith(data, at, limit, onlyLineEnd) ? onlyLineEnd.length : 0;
        }
        return data[at] == CR && at + 1 < limit && data[at + 1] == LF ? 2 : 1;
    }

    private int skipSpaces(int from) {
        return delimiter[0] == ' ' ? from : ByteSearch.skipSpaces(data, from, limit);
    }

    private void add(int from, int to, byte form) {
        if (fields == starts.length) {
            grow();
        }
        starts[fields] = from;
        ends[fields] = to;
        forms[fields++] = form;
    }

    private void grow() {
        starts = Arrays.copyOf(starts, fields * 2);
        ends = Arrays.copyOf(ends, fields * 2);
        forms = Arrays.copyOf(forms, fields * 2);
    }

    /** Returns copies of the record's values, with LF for each line end in them. */
    public List<String> values() {
        Bytes value = new Bytes(0);
        List<String> values = new ArrayList<>();
        for (int field = 0; field < fields; field++) {
            unescape(field, Newline.LF.bytes(), value);
            values.add(value.toString());
        }
        return values;
    }

    /** Replaces a buffer's content with a field's value, in which each line end becomes {@code newline}. */
    public void unescape(int field, byte[] newline, Bytes out) {
        out.truncate(0);
        int to = ends[field];
        for (int at = starts[field]; at < to; at++) {
            byte next = data[at];
            int lineEnd = next > CR ? 0 : lineEndLength(at);
            if (lineEnd > 0) {
                out.write(newline);
                at += lineEnd - 1;
            } else {
                boolean escapes = (next == quote || next == escape) && isEscaped(field) && isEscape(at, to);
                out.write(escapes ? data[++at] : next);
            }
        }
    }
}
