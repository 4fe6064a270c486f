package dev.millrace.records.xlsx;

import java.time.Duration;
import java.time.LocalTime;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.poi.ss.usermodel.DateUtil;
import org.jspecify.annotations.Nullable;

/**
 * What a cell's format says that its number means. A spreadsheet stores dates and times as numbers of days.
 *
 * @param digits how many digits a code such as a postal one is padded to, or 0
 */
record NumberStyle(boolean showsDay, boolean showsClock, boolean isDuration, int digits) {
    static final NumberStyle PLAIN = new NumberStyle(false, false, false, 0);

    /** Quoted and escaped text, padding, colours, conditions and locales. Only {@code [h]} and its like stay. */
    private static final Pattern DECORATION = Pattern.compile("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+])[^]]*]");

    private static final long MILLIS_PER_DAY = 86_400_000;
    /** The 1900 system counts a 29 February 1900, which did not exist. */
    private static final int FALSE_LEAP_DAY = 60;

    private static final int MAX_YEAR = 9999;

    static NumberStyle of(int id, @Nullable String format) {
        if (format == null || format.startsWith("reserved-")) {
            return ofLocale(id);
        }
        if (format.matches("0{2,40}")) {
            return new NumberStyle(false, false, false, format.length());
        }
        String code = DECORATION
                .matcher(format.toLowerCase(Locale.ROOT))
                .replaceAll("")
                .replaceAll(";.*|\\.0+|standard", "");
        if (code.matches(".*[0#?].*")) {
            return PLAIN;
        }
        boolean showsClock = code.matches(".*[hs].*");
        return new NumberStyle(code.matches(showsClock ? ".*[yd].*" : ".*[ymd].*"), showsClock, code.contains("["), 0);
    }

    /** The built-in formats of East Asian and Thai dates have only an id, since each locale spells them in its own way. */
    private static NumberStyle ofLocale(int id) {
        boolean isTime = (id >= 27 && id <= 36) || (id >= 50 && id <= 58) || (id >= 71 && id <= 81);
        return isTime ? new NumberStyle(true, false, false, 0) : PLAIN;
    }

    SheetCell cell(String stored, boolean is1904) {
        SheetCell number = SheetCell.ofNumber(stored);
        if (number.kind() != SheetCell.Kind.NUMBER) {
            return number;
        }
        if (showsDay || showsClock || isDuration) {
            return time(Double.parseDouble(stored), is1904)
                    .orElseGet(() -> new SheetCell(SheetCell.Kind.ERROR, "the impossible date " + number.text()));
        }
        int missing = digits - number.text().length();
        return missing > 0 && number.text().chars().allMatch(Character::isDigit)
                ? new SheetCell(SheetCell.Kind.TEXT, "0".repeat(missing) + number.text())
                : number;
    }

    private Optional<SheetCell> time(double days, boolean is1904) {
        long millis = Math.round(days * MILLIS_PER_DAY);
        if (isDuration) {
            Duration length = Duration.ofMillis(millis).abs();
            String text = String.format(
                    Locale.ROOT,
                    "%s%02d:%02d:%02d.%03d",
                    millis < 0 ? "-" : "",
                    length.toHours(),
                    length.toMinutesPart(),
                    length.toSecondsPart(),
                    length.toMillisPart());
            return Optional.of(new SheetCell(SheetCell.Kind.TEXT, text.replace(".000", "")));
        }
        if (millis >= 0 && millis < MILLIS_PER_DAY && !(showsDay && (is1904 || millis == 0))) {
            return Optional.of(SheetCell.of(LocalTime.MIDNIGHT.plus(Duration.ofMillis(millis))));
        }
        if (days < 0
                || days > 366.0 * MAX_YEAR
                || (!is1904 && (millis == 0 || millis / MILLIS_PER_DAY == FALSE_LEAP_DAY))) {
            return Optional.empty();
        }
        return Optional.of(DateUtil.getLocalDateTime(days, is1904))
                .filter(time -> time.getYear() <= MAX_YEAR)
                .map(time -> SheetCell.of(time, showsClock));
    }
}
