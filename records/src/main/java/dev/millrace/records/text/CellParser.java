package dev.millrace.records.text;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.records.json.Json;
import dev.millrace.records.time.TimeParser;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the text of one column into its values. Not thread-safe. */
public final class CellParser {
    private static final byte[][] TRUE = words("true", "1", "t", "yes", "y", "on");
    private static final byte[][] FALSE = words("false", "0", "f", "no", "n", "off");

    private final TextColumn column;
    private final @Nullable TimeParser times;
    private final @Nullable Separators separators;
    private final Bytes scratch = new Bytes(0);

    public CellParser(TextColumn column) {
        this.column = column;
        separators = column.separators().orElse(null);
        times = column.field().type() == ColumnType.TIMESTAMP ? column.times().parser() : null;
    }

    private static byte[][] words(String... words) {
        return Stream.of(words).map(word -> word.getBytes(US_ASCII)).toArray(byte[][]::new);
    }

    public void parse(String text, Cells cells, int row) {
        byte[] bytes = Bytes.utf8(text);
        parse(bytes, 0, bytes.length, cells, row);
    }

    /**
     * Parses valid UTF-8 into a cell. Unless the column is a string, surrounding spaces are ignored and a blank value
     * is null.
     *
     * @throws BadValue if the text is not of the column's type
     */
    public void parse(byte[] data, int start, int end, Cells cells, int row) {
        if (cells.type() == ColumnType.STRING) {
            cells.setText(row, data, start, end);
            return;
        }
        int from = ByteSearch.skipSpaces(data, start, end);
        int to = ByteSearch.trimEnd(data, from, end);
        if (from == to) {
            return;
        }
        if (separators == null) {
            parsePlain(data, from, to, cells, row);
        } else if (separators.toPlain(data, from, to, scratch)) {
            parsePlain(scratch.data(), 0, scratch.size(), cells, row);
        } else {
            throw separators.mismatch(data, from, to);
        }
    }

    /**
     * Parses a JSON literal into a cell. The column's separators do not apply, because JSON fixes how numbers are
     * written.
     */
    public void parseLiteral(byte[] data, int from, int to, Cells cells, int row) {
        if (separators == null) {
            parse(data, from, to, cells, row);
        } else {
            parsePlain(data, from, to, cells, row);
        }
    }

    private void parsePlain(byte[] data, int from, int to, Cells cells, int row) {
        switch (cells.type()) {
            case LONG -> cells.setLong(row, Numbers.parseLong(data, from, to));
            case DOUBLE -> cells.setDouble(row, Numbers.parseDouble(data, from, to));
            case BOOLEAN -> cells.setBoolean(row, parseBoolean(data, from, to));
            case TIMESTAMP -> parseTime(requireNonNull(times), data, from, to, cells, row);
            default -> {
                scratch.truncate(0);
                Json.compact(data, from, to, scratch);
                cells.setText(row, scratch.data(), 0, scratch.size());
                scratch.reset();
            }
        }
    }

    private void parseTime(TimeParser parser, byte[] data, int from, int to, Cells cells, int row) {
        if (!parser.parse(data, from, to)) {
            String problem =
                    "is not a real time in the format " + column.times().format();
            throw BadValue.of(new String(data, from, to - from, UTF_8), problem);
        }
        cells.setTime(row, parser.seconds(), parser.nanos());
    }

    private static boolean parseBoolean(byte[] data, int from, int to) {
        for (int i = 0; i < TRUE.length; i++) {
            if (isWord(data, from, to, TRUE[i])) {
                return true;
            }
            if (isWord(data, from, to, FALSE[i])) {
                return false;
            }
        }
        throw BadValue.of(new String(data, from, to - from, UTF_8), "is neither true nor false");
    }

    private static boolean isWord(byte[] data, int from, int to, byte[] lowerCase) {
        boolean same = to - from == lowerCase.length;
        for (int i = 0; same && i < lowerCase.length; i++) {
            same = data[from + i] >= '0' && (data[from + i] | ' ') == lowerCase[i];
        }
        return same;
    }
}
