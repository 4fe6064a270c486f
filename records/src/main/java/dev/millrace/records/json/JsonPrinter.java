package dev.millrace.records.json;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.ByteSearch;
import dev.millrace.records.text.IsoText;
import dev.millrace.records.text.Numbers;
import dev.millrace.records.text.TextFormat;
import dev.millrace.records.time.TimeFormat;
import dev.millrace.records.time.TimePrinter;
import dev.millrace.records.time.TimesOfDay;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.function.Function;

/** Writes each row as one JSON object. JSON has no NaN or Infinity, so those become strings. */
public final class JsonPrinter implements TextFormat.RowPrinter {
    /** How one column is written. */
    public enum Shape {
        VALUE,
        /** A string that holds JSON is written as that JSON. */
        EMBEDDED,
        /** The members of such JSON become members of the row. */
        EXPLODED,
        LEFT_OUT
    }

    /** Writes a time without its quotes. */
    public interface TimeWriter {
        void print(long seconds, int nanos, Bytes out);
    }

    /** How times are written, and the zone in which they are. */
    public record Times(ZoneId zone, TimeWriter writer) {
        public static Times of(DateTimeFormatter format, ZoneId zone) {
            return new Times(
                    zone,
                    (seconds, nanos, out) -> out.write(
                            format.format(Instant.ofEpochSecond(seconds, nanos).atZone(zone))));
        }
    }

    /** ISO 8601, with as many decimals as are needed. */
    public static Times iso(ZoneId zone) {
        Times general = Times.of(DateTimeFormatter.ISO_OFFSET_DATE_TIME, zone);
        if (!zone.normalized().equals(ZoneOffset.UTC)) {
            return general;
        }
        // The JDK's formatter takes as long as the rest of a row, so the common case does without it.
        TimePrinter seconds = new TimePrinter(TimeFormat.of("%Y-%m-%dT%H:%M:%S"), ZoneOffset.UTC);
        return new Times(zone, (second, nanos, out) -> {
            if (second < 0 || second >= YEAR_10000) {
                general.writer().print(second, nanos, out);
                return;
            }
            seconds.print(second, 0, out);
            if (nanos > 0) {
                out.write('.');
                Numbers.writePadded(nanos, TimesOfDay.NANO_DIGITS, (byte) '0', out);
                while (out.data()[out.size() - 1] == '0') {
                    out.truncate(out.size() - 1);
                }
            }
            out.write('Z');
        });
    }

    private static final long YEAR_10000 = 253_402_300_800L;
    private static final byte[] NULL = Bytes.utf8("null");

    private final Field[] fields;
    private final byte[][] keys;
    private final List<Shape> shapes;
    private final Times times;
    private final byte[] rowEnd;

    public JsonPrinter(Schema schema, Function<String, Shape> shape, Times times, String rowEnd) {
        fields = schema.fields().toArray(Field[]::new);
        keys = schema.names().stream()
                .map(name -> Bytes.utf8(Json.text(name) + ":"))
                .toArray(byte[][]::new);
        shapes = schema.names().stream().map(shape).toList();
        this.times = times;
        this.rowEnd = Bytes.utf8(rowEnd);
    }

    @Override
    public void print(Page page, int row, Bytes out) {
        out.write('{');
        int start = out.size();
        for (int i = 0; i < keys.length; i++) {
            Cells cells = page.column(i);
            Shape shape = shapes.get(i);
            int member = out.size();
            if (member > start) {
                out.write(',');
            }
            if (shape == Shape.LEFT_OUT || (shape == Shape.EXPLODED && !explode(fields[i], cells, row, out))) {
                out.truncate(member);
            } else if (shape != Shape.EXPLODED) {
                out.write(keys[i]);
                value(fields[i], cells, row, shape == Shape.EMBEDDED, out);
            }
        }
        out.write('}');
        out.write(rowEnd);
    }

    private boolean explode(Field field, Cells cells, int row, Bytes out) {
        Bytes object = new Bytes(0);
        value(field, cells, row, true, object);
        if (!cells.isNull(row) && object.data()[0] != '{') {
            throw BadValue.of(object, "is not a JSON object, so it cannot be exploded");
        }
        out.write(object.data(), 1, object.size() - 2);
        return !cells.isNull(row) && object.size() > 2;
    }

    private void value(Field field, Cells cells, int row, boolean embedded, Bytes out) {
        if (cells.isNull(row)) {
            out.write(NULL);
        } else if (cells.type() == ColumnType.TIMESTAMP && !hasNoZone(field)) {
            out.write('"');
            int start = out.size();
            times.writer().print(field.secondsIn(times.zone(), cells.getLong(row)), cells.nanos(row), out);
            int end = out.size();
            if (ByteSearch.findJsonSpecial(out.data(), start, end) == end) {
                out.write('"');
            } else {
                Json.writeString(out.data(), start, end, out);
                out.remove(start - 1, end);
            }
        } else if (embedded && cells.type() == ColumnType.STRING) {
            Json.compact(cells.data(), cells.start(row), cells.start(row) + cells.length(row), out);
        } else {
            IsoText.printJson(field, cells, row, out);
        }
    }

    private static boolean hasNoZone(Field field) {
        return field.logicalType() instanceof LogicalType.Zoneless zoneless && zoneless.placedIn() == null;
    }
}
