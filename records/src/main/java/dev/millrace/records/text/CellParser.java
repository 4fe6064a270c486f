package dev.millrace.records.text;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.json.Json;
import dev.millrace.records.json.JsonScanner;
import dev.millrace.records.json.NestedReader;
import dev.millrace.records.time.TimeOptions;
import dev.millrace.records.time.TimeParser;
import dev.millrace.records.time.TimesOfDay;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the text of one column into its values. Not thread-safe. */
public final class CellParser {
    private static final byte[][] TRUE = words("true", "1", "t", "yes", "y", "on");
    private static final byte[][] FALSE = words("false", "0", "f", "no", "n", "off");

    private final TextColumn column;
    private final ColumnType type;
    private final @Nullable LogicalType logical;
    private final @Nullable TimeParser times;
    private final @Nullable Separators separators;
    private final @Nullable NestedReader nested;
    private final boolean isString;
    private final Bytes scratch = new Bytes(0);
    private final Bytes unescaped = new Bytes(0);

    public CellParser(TextColumn column) {
        this.column = column;
        type = column.field().type();
        logical = column.field().logicalType();
        separators = column.separators().orElse(null);
        nested = logical instanceof LogicalType.Nested && type == ColumnType.JSON ? new NestedReader(column) : null;
        isString = type == ColumnType.STRING && (logical == null || logical instanceof LogicalType.Nested);
        TimeOptions options = column.times();
        if (logical instanceof LogicalType.Zoneless
                || (logical instanceof LogicalType.Time
                        && column.field().format().isPresent())) {
            times = new TimeParser(
                    options.format(),
                    logical instanceof LogicalType.Zoneless zoneless ? zoneless.zone() : ZoneOffset.UTC,
                    options.date());
        } else {
            times = type == ColumnType.TIMESTAMP ? options.parser() : null;
        }
    }

    private static byte[][] words(String... words) {
        return Stream.of(words).map(word -> word.getBytes(US_ASCII)).toArray(byte[][]::new);
    }

    public void parse(String text, Cells cells, int row) {
        byte[] bytes = Bytes.utf8(text);
        parse(bytes, 0, bytes.length, cells, row);
    }

    /**
     * Parses valid UTF-8 into a cell. Unless the column is a string, surrounding spaces are ignored and a blank value is null.
     *
     * @throws BadValue if the text is not of the column's type
     */
    public void parse(byte[] data, int start, int end, Cells cells, int row) {
        if (isString) {
            cells.setText(row, data, start, end);
            return;
        }
        if (start < end && data[start] != ' ' && data[end - 1] != ' ' && separators == null) {
            parsePlain(data, start, end, cells, row);
        } else {
            parseDecorated(data, start, end, cells, row);
        }
    }

    private void parseDecorated(byte[] data, int start, int end, Cells cells, int row) {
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

    /** Parses the JSON value that a scanner has just passed. The separators apply only to strings, since JSON fixes its numbers. */
    public void parseJson(JsonScanner json, int from, int to, Cells cells, int row) {
        byte[] data = json.data();
        byte first = data[from];
        if (first == '"' && type != ColumnType.JSON) {
            if (json.wasEscaped()) {
                parseEscaped(json, from, to, cells, row);
            } else {
                parse(data, from + 1, to - 1, cells, row);
            }
        } else if (first == '{' || first == '[') {
            parseContainer(data, from, to, cells, row);
        } else if (first != 'n') {
            parsePlain(data, from, to, cells, row);
        }
    }

    private void parseEscaped(JsonScanner json, int from, int to, Cells cells, int row) {
        if (isString) {
            int start = cells.texts().size();
            json.unescape(from, to, cells.texts());
            cells.endText(row, start);
        } else {
            unescaped.reset();
            json.unescape(from, to, unescaped);
            parse(unescaped.data(), 0, unescaped.size(), cells, row);
        }
    }

    private void parseContainer(byte[] data, int from, int to, Cells cells, int row) {
        if (type != ColumnType.JSON && !isString) {
            throw BadValue.of(
                    new String(data, from, to - from, UTF_8),
                    "is not a " + column.field().typeName());
        }
        setJson(data, from, to, cells, row);
    }

    private void parsePlain(byte[] data, int from, int to, Cells cells, int row) {
        if (logical != null && !isString && type != ColumnType.JSON) {
            parseLogical(data, from, to, cells, row);
        } else if (type == ColumnType.LONG) {
            cells.setLong(row, Numbers.parseLong(data, from, to));
        } else if (type == ColumnType.DOUBLE) {
            cells.setDouble(row, Numbers.parseDouble(data, from, to));
        } else if (type == ColumnType.TIMESTAMP) {
            TimeParser parsed = parseTime(data, from, to);
            cells.setTime(row, parsed.seconds(), parsed.nanos());
        } else if (type == ColumnType.BOOLEAN) {
            cells.setBoolean(row, parseBoolean(data, from, to));
        } else if (isString) {
            cells.setText(row, data, from, to);
        } else {
            setJson(data, from, to, cells, row);
        }
    }

    private void parseLogical(byte[] data, int from, int to, Cells cells, int row) {
        if (logical instanceof LogicalType.Decimal decimal) {
            Decimals.parse(decimal, data, from, to, cells, row);
        } else if (type == ColumnType.LONG) {
            cells.setLong(row, Numbers.toInt(Numbers.parseLong(data, from, to)));
        } else if (type == ColumnType.DOUBLE) {
            cells.setDouble(row, Numbers.widen(Numbers.narrow(Numbers.parseDouble(data, from, to))));
        } else if (type == ColumnType.TIMESTAMP) {
            TimeParser parsed = parseTime(data, from, to);
            setTime(parsed.seconds(), parsed.nanos(), cells, row);
        } else if (logical instanceof LogicalType.Time) {
            long nanos = times == null ? TimesOfDay.parse(data, from, to) : nanosOfDay(parseTime(data, from, to));
            requirePrecision(nanos);
            TimesOfDay.set(nanos, cells, row);
        } else {
            scratch.reset();
            Hex.decode(data, from, to, scratch);
            Hex.set(scratch.data(), 0, scratch.size(), cells, row);
        }
    }

    private static long nanosOfDay(TimeParser parsed) {
        return Math.floorMod(parsed.seconds(), TimesOfDay.SECONDS_PER_DAY) * TimesOfDay.NANOS_PER_SECOND
                + parsed.nanos();
    }

    /**
     * Sets a cell of the column type timestamp.
     *
     * @throws BadValue if the time is finer than the column's logical type
     */
    public void setTime(long seconds, int nanos, Cells cells, int row) {
        if (logical instanceof LogicalType.Date date
                && date.placedIn() == null
                && (seconds % TimesOfDay.SECONDS_PER_DAY != 0 || nanos != 0)) {
            throw BadValue.of(Instant.ofEpochSecond(seconds, nanos), "has a time of day, which a date would lose");
        }
        if (logical != null) {
            requirePrecision(nanos);
        }
        cells.setTime(row, seconds, nanos);
    }

    private void requirePrecision(long nanos) {
        int precision = ColumnTypes.timePrecision(column.field());
        if (nanos % Numbers.powerOfTen(TimesOfDay.NANO_DIGITS - precision) != 0) {
            throw new BadValue(
                    "the time has more than " + precision + " digits after the seconds; raise the column's precision");
        }
    }

    private void setJson(byte[] data, int from, int to, Cells cells, int row) {
        int start = cells.texts().size();
        if (nested == null) {
            Json.compact(data, from, to, cells.texts());
        } else if (!nested.normalize(data, from, to, cells.texts())) {
            return;
        }
        cells.endText(row, start);
    }

    private TimeParser parseTime(byte[] data, int from, int to) {
        TimeParser parser = requireNonNull(times);
        if (!parser.parse(data, from, to)) {
            throw BadValue.of(
                    new String(data, from, to - from, UTF_8),
                    "is not a real time in the format " + column.times().format());
        }
        return parser;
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
