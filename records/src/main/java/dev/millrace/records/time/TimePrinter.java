package dev.millrace.records.time;

import dev.millrace.api.page.Bytes;
import dev.millrace.records.text.Numbers;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.IsoFields;
import java.util.Locale;

/** Writes times in one format and zone. Immutable. */
public record TimePrinter(TimeFormat format, ZoneId zone) {
    public static final String DEFAULT_FORMAT = "%Y-%m-%d %H:%M:%S.%6N %z";

    private static final int SECONDS_PER_DAY = 86_400;
    private static final int NANO_DIGITS = 9;
    private static final DateTimeFormatter ZONE_NAME = DateTimeFormatter.ofPattern("zzz", Locale.ENGLISH);

    public String print(Instant time) {
        Bytes out = new Bytes(0);
        print(time.getEpochSecond(), time.getNano(), out);
        return out.toString();
    }

    public void print(long seconds, int nanos, Bytes out) {
        int offset = offsetAt(seconds);
        offset -= unprintableSeconds(offset);
        LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(seconds + offset, SECONDS_PER_DAY));
        int secondOfDay = Math.floorMod(seconds + offset, SECONDS_PER_DAY);
        for (int i = format.prefix.write(date, secondOfDay, out); i < format.items.length; i++) {
            TimeFormat.Item item = format.items[i];
            switch (item.code()) {
                case TimeFormat.LITERAL -> out.write(item.pad());
                case 'L', 'N' -> fraction(nanos, item.width(), out);
                case 'z' -> offset(offset, item.colons(), out);
                case 'Z' ->
                    out.write(
                            zone.equals(ZoneOffset.UTC)
                                    ? "UTC"
                                    : ZONE_NAME.format(
                                            Instant.ofEpochSecond(seconds).atZone(zone)));
                case 'B', 'b', 'A', 'a', 'P', 'p' -> out.write(word(item, date, secondOfDay));
                case 's' -> Numbers.writeLong(seconds, out);
                case 'Q' -> Numbers.writeLong(seconds * 1000 + nanos / 1_000_000, out);
                default -> Numbers.writePadded(number(item.code(), date, secondOfDay), item.width(), item.pad(), out);
            }
        }
    }

    /** Returns the seconds of the zone's offset at that time that are lost when the time is printed. */
    public int droppedSeconds(long seconds) {
        return unprintableSeconds(offsetAt(seconds));
    }

    private int offsetAt(long seconds) {
        return (zone instanceof ZoneOffset fixed ? fixed : zone.getRules().getOffset(Instant.ofEpochSecond(seconds)))
                .getTotalSeconds();
    }

    /** Historical offsets have seconds, which {@code %z} cannot show. */
    private int unprintableSeconds(int offset) {
        return offset % 60 != 0 && format.toString().contains("z") ? offset % 60 : 0;
    }

    private static int number(char code, LocalDate date, int secondOfDay) {
        return switch (code) {
            case 'Y' -> date.getYear();
            case 'm' -> date.getMonthValue();
            case 'd', 'e' -> date.getDayOfMonth();
            case 'H', 'k' -> secondOfDay / 3600;
            case 'M' -> secondOfDay / 60 % 60;
            case 'S' -> secondOfDay % 60;
            case 'I', 'l' -> (secondOfDay / 3600 + 11) % 12 + 1;
            case 'C' -> Math.floorDiv(date.getYear(), 100);
            case 'y' -> Math.floorMod(date.getYear(), 100);
            case 'j' -> date.getDayOfYear();
            case 'u' -> date.getDayOfWeek().getValue();
            case 'w' -> date.getDayOfWeek().getValue() % 7;
            case 'U' -> (date.getDayOfYear() + 6 - date.getDayOfWeek().getValue() % 7) / 7;
            case 'W' -> (date.getDayOfYear() + 7 - date.getDayOfWeek().getValue()) / 7;
            case 'V' -> date.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
            case 'G' -> date.get(IsoFields.WEEK_BASED_YEAR);
            default -> Math.floorMod(date.get(IsoFields.WEEK_BASED_YEAR), 100);
        };
    }

    private static String word(TimeFormat.Item item, LocalDate date, int secondOfDay) {
        boolean morning = secondOfDay < SECONDS_PER_DAY / 2;
        String word = switch (item.code()) {
            case 'B', 'b' -> TimeFormat.MONTHS.get(date.getMonthValue() - 1);
            case 'A', 'a' -> TimeFormat.DAYS.get(date.getDayOfWeek().getValue() % 7);
            case 'p' -> morning ? "AM" : "PM";
            default -> morning ? "am" : "pm";
        };
        word = item.code() == 'b' || item.code() == 'a' ? word.substring(0, 3) : word;
        return item.upperCase() ? word.toUpperCase(Locale.ROOT) : word;
    }

    private static void fraction(int nanos, int digits, Bytes out) {
        int end = out.size() + digits;
        Numbers.writePadded(nanos, NANO_DIGITS, (byte) '0', out);
        while (out.size() < end) {
            out.write('0');
        }
        out.truncate(end);
    }

    private static void offset(int offset, int colons, Bytes out) {
        int size = Math.abs(offset);
        out.write(offset < 0 ? '-' : '+');
        Numbers.writePadded(size / 3600, 2, (byte) '0', out);
        for (int part = 0; part < Math.max(1, colons); part++) {
            if (colons > 0) {
                out.write(':');
            }
            Numbers.writePadded(part == 0 ? size / 60 % 60 : size % 60, 2, (byte) '0', out);
        }
    }
}
