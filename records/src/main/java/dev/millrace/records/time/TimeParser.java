package dev.millrace.records.time;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.records.text.ByteSearch;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads times in one format, strictly: all of the text must be used, and the date must exist. Not thread-safe. */
public final class TimeParser {
    private static final int UNSET = -1;
    private static final int NANO_DIGITS = 9;
    private static final int MAX_EPOCH_DIGITS = 16;
    private static final int FIRST_SHORT_YEAR = 69;
    private static final List<String> MERIDIEMS = List.of("AM", "PM");

    private final TimeFormat.Item[] items;
    private final FixedWidthPrefix prefix;
    private final ZoneRules defaultZone;
    private final LocalDate defaultDate;
    /** The value of each directive, by its letter. */
    private final int[] fields = new int[128];

    private final boolean[] used = new boolean[128];
    private byte[] text = {};
    private int at;
    private int end;
    private ZoneRules zone;
    private int offset;
    private boolean hasOffset;
    private long seconds;
    private int nanos;
    private boolean negative;

    /** The zone and the date are the defaults for a text that lacks them. */
    public TimeParser(TimeFormat format, ZoneId zone, LocalDate date) {
        items = format.items;
        prefix = format.prefix;
        defaultZone = zone.getRules();
        this.zone = defaultZone;
        defaultDate = date;
        Stream.of(items).forEach(item -> used[slot(item.code())] = true);
    }

    /** Returns the epoch second of the time that was parsed last. */
    public long seconds() {
        return seconds;
    }

    public int nanos() {
        return nanos;
    }

    /** Parses a text with the first of the formats that fits it. Each call compiles the formats anew. */
    public static Optional<Instant> parseAny(String time, List<String> formats, ZoneId zone, LocalDate date) {
        return formats.stream()
                .flatMap(format -> new TimeParser(TimeFormat.of(format), zone, date).parse(time).stream())
                .findFirst();
    }

    public Optional<Instant> parse(String time) {
        byte[] bytes = time.getBytes(UTF_8);
        return parse(bytes, 0, bytes.length) ? Optional.of(Instant.ofEpochSecond(seconds, nanos)) : Optional.empty();
    }

    /** Parses a time and returns whether it is valid. {@link #seconds} and {@link #nanos} then hold the result. */
    public boolean parse(byte[] bytes, int from, int to) {
        text = bytes;
        boolean hasPrefix = prefix.read(bytes, from, to, fields);
        at = hasPrefix ? from + prefix.length() : from;
        end = to;
        zone = defaultZone;
        hasOffset = false;
        nanos = 0;
        try {
            return readItems(hasPrefix ? prefix.items : 0) && resolve();
        } catch (DateTimeException noSuchDate) {
            return false;
        }
    }

    private boolean readItems(int first) {
        for (int i = first; i < items.length; i++) {
            TimeFormat.Item item = items[i];
            if (item.code() != TimeFormat.LITERAL) {
                if (!read(item, i + 1 < items.length && items[i + 1].isNumeric())) {
                    return false;
                }
            } else if (item.pad() == ' ') {
                skipBlanks();
            } else if (at < end && text[at] == item.pad()) {
                at++;
            } else if (item.pad() == '.' && i + 1 < items.length && slot(items[i + 1].code()) == 'N') {
                // Many writers leave out a fraction that is zero, and with it the zeros that pad it.
                do {
                    i++;
                } while (i + 1 < items.length
                        && items[i + 1].code() == TimeFormat.LITERAL
                        && items[i + 1].pad() == '0');
            } else {
                return false;
            }
        }
        return at == end;
    }

    /** Returns the index in {@link #fields} for a directive. Equivalent ones, such as %e and %d, share an index. */
    private static char slot(char code) {
        return switch (code) {
            case 'e' -> 'd';
            case 'k' -> 'H';
            case 'l' -> 'I';
            case 'B', 'b' -> 'm';
            case 'A', 'a', 'u' -> 'w';
            case 'P' -> 'p';
            case 'L' -> 'N';
            default -> code;
        };
    }

    private boolean read(TimeFormat.Item item, boolean numberFollows) {
        char code = item.code();
        int value = switch (code) {
            case 'Y', 'G' -> number(4, 4);
            case 'y', 'g', 'C' -> number(2, 2);
            case 'j' -> number(1, 3);
            case 'u', 'w' -> number(1, 1);
            case 'B', 'b' -> name(TimeFormat.MONTHS) + 1;
            case 'A', 'a' -> name(TimeFormat.DAYS);
            case 'P', 'p' -> name(MERIDIEMS);
            case 'L', 'N' -> fraction(numberFollows ? item.width() : Integer.MAX_VALUE);
            case 's', 'Q' -> epoch();
            case 'z', 'Z' -> zone();
            default -> {
                skipBlanks();
                yield number(1, 2);
            }
        };
        fields[slot(code)] = value;
        return value != UNSET && (value > 0 || slot(code) != 'm');
    }

    private void skipBlanks() {
        at = ByteSearch.skipSpaces(text, at, end);
    }

    private boolean atDigit() {
        return at < end && text[at] >= '0' && text[at] <= '9';
    }

    private int number(int minDigits, int maxDigits) {
        int value = 0;
        int digits = 0;
        for (; digits < maxDigits && atDigit(); digits++) {
            value = value * 10 + text[at++] - '0';
        }
        return digits < minDigits ? UNSET : value;
    }

    private int fraction(int maxDigits) {
        int from = at;
        nanos = number(1, Math.min(maxDigits, NANO_DIGITS));
        for (int digits = at - from; digits < NANO_DIGITS; digits++) {
            nanos *= 10;
        }
        return at == from ? UNSET : 0;
    }

    private int epoch() {
        negative = at < end && text[at] == '-';
        at += negative ? 1 : 0;
        int from = at;
        for (seconds = 0; atDigit() && at - from < MAX_EPOCH_DIGITS; ) {
            seconds = seconds * 10 + text[at++] - '0';
        }
        return at == from ? UNSET : 0;
    }

    /** Consumes one of the names, in full or as its first three letters, and returns its index. */
    private int name(List<String> names) {
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            int length = 0;
            while (length < name.length()
                    && at + length < end
                    && (text[at + length] | ' ') == (name.charAt(length) | ' ')) {
                length++;
            }
            if (length >= Math.min(3, name.length())) {
                at += length == name.length() ? length : 3;
                return i;
            }
        }
        return UNSET;
    }

    private int zone() {
        int from = at;
        boolean region = false;
        while (at < end
                && (Character.isLetter(text[at])
                        || (at > from && (text[at] == '/' || text[at] == '_'))
                        || (region && text[at] == '-'))) {
            region |= text[at++] == '/';
        }
        offset = 0;
        hasOffset = true;
        if (at < end && (text[at] == '+' || text[at] == '-')) {
            return at == from || new String(text, from, at - from, US_ASCII).matches("(?i)GMT|UTC")
                    ? numericOffset()
                    : UNSET;
        }
        if (at == from + 1 && text[from] == 'Z') {
            return 0;
        }
        Optional<ZoneId> named = Zones.find(new String(text, from, at - from, US_ASCII));
        hasOffset = false;
        zone = named.map(ZoneId::getRules).orElse(defaultZone);
        return named.isPresent() ? 0 : UNSET;
    }

    private int numericOffset() {
        int sign = text[at++] == '-' ? -1 : 1;
        int hours = number(1, 2);
        int minutes = offsetPart();
        int rest = offsetPart();
        offset = sign * ((hours * 60 + minutes) * 60 + rest);
        return hours < 0 || hours > 23 || minutes < 0 || minutes > 59 || rest < 0 || rest > 59 ? UNSET : 0;
    }

    private int offsetPart() {
        if (at < end && text[at] == ':') {
            at++;
        } else if (!atDigit()) {
            return 0;
        }
        return number(2, 2);
    }

    private int field(char slot, int byDefault) {
        return used[slot] ? fields[slot] : byDefault;
    }

    private boolean resolve() {
        if (used['s'] || used['Q']) {
            Instant time = used['Q']
                    ? Instant.ofEpochMilli(negative ? -seconds : seconds)
                    : Instant.ofEpochSecond(negative ? -seconds : seconds, negative ? -nanos : nanos);
            seconds = time.getEpochSecond();
            nanos = time.getNano();
            return true;
        }
        int hour = field('I', field('H', 0));
        if ((used['I'] || used['p']) && hour > 12) {
            return false;
        }
        hour = used['p'] ? hour % 12 + fields['p'] * 12 : hour;
        int minute = field('M', 0);
        int second = field('S', 0);
        if (hour > (minute + second == 0 ? 24 : 23) || minute > 59 || second > 60) {
            return false;
        }
        long local = date().toEpochDay() * 86_400 + (hour * 60L + minute) * 60 + second;
        // For a time that occurs twice, or never, this is the offset from before the change.
        seconds = local
                - (hasOffset
                        ? offset
                        : (zone.isFixedOffset()
                                        ? zone.getOffset(Instant.EPOCH)
                                        : zone.getOffset(LocalDateTime.ofEpochSecond(local, 0, ZoneOffset.UTC)))
                                .getTotalSeconds());
        return true;
    }

    private LocalDate date() {
        int year = used['y'] ? fullYear(fields['y']) : field('Y', defaultDate.getYear());
        if (used['d'] || used['m']) {
            return LocalDate.of(
                    year, field('m', used['Y'] || used['y'] ? 1 : defaultDate.getMonthValue()), field('d', 1));
        }
        if (used['j']) {
            return LocalDate.ofYearDay(year, fields['j']);
        }
        if (used['V']) {
            return LocalDate.of(used['g'] ? fullYear(fields['g']) : field('G', year), 1, 4)
                    .with(IsoFields.WEEK_OF_WEEK_BASED_YEAR, fields['V'])
                    .with(ChronoField.DAY_OF_WEEK, (field('w', 1) + 6) % 7 + 1);
        }
        if (used['U'] || used['W']) {
            DayOfWeek first = used['U'] ? DayOfWeek.SUNDAY : DayOfWeek.MONDAY;
            return LocalDate.of(year, 1, 1)
                    .with(TemporalAdjusters.nextOrSame(first))
                    .plusWeeks(field('U', fields['W']) - 1L)
                    .plusDays(Math.floorMod(field('w', first.getValue()) - first.getValue(), 7));
        }
        return used['Y'] || used['y'] ? LocalDate.of(year, 1, 1) : defaultDate;
    }

    private int fullYear(int twoDigits) {
        return field('C', twoDigits < FIRST_SHORT_YEAR ? 20 : 19) * 100 + twoDigits;
    }
}
