package dev.millrace.records.guess;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Suggests time formats for a text, from a table of common spellings. */
final class TimeSpellings {
    private static final String MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)([a-zA-Z]{0,6})";
    private static final String WEEKDAY = "(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}";
    private static final Pattern CLOCK = Pattern.compile(
            "(T|,? |:|_)\\d\\d?:\\d\\d(:\\d\\d(?:([.,])(\\d{1,9}))?)?( ?[aApP][mM])?( ?)(Z|[-+]\\d\\d:?(?:\\d\\d)?|[A-Z]{3,4})?( \\d{4})?$");

    /** A spelling of a date, with its formats. {@code $1} and the like stand for its separators. */
    private record Spelling(Pattern pattern, List<String> formats) {
        Spelling(String regex, String... formats) {
            this(Pattern.compile(regex), List.of(formats));
        }
    }

    private static final List<Spelling> DATES = List.of(
            new Spelling("\\d{4}([-/.])\\d\\d?\\1\\d\\d?", "%Y$1%m$1%d"),
            new Spelling("\\d\\d?([-/.])\\d\\d?\\1\\d{4}", "%m$1%d$1%Y", "%d$1%m$1%Y"),
            new Spelling("\\d\\d?/\\d\\d?/\\d\\d", "%m/%d/%y", "%d/%m/%y", "%y/%m/%d"),
            new Spelling("\\d{4}(年|년 ?)\\d\\d?(月|월 ?)\\d\\d?(日|일)", "%Y$1%m$2%d$3"),
            new Spelling("(?:19|20)\\d{6}", "%Y%m%d"),
            new Spelling("(?:19|20)\\d{12}", "%Y%m%d%H%M%S"),
            new Spelling("(?:19|20)\\d{6}T\\d{6}", "%Y%m%dT%H%M%S"),
            new Spelling("(?:19|20)\\d{6}T\\d{6}Z", "%Y%m%dT%H%M%S%z"),
            new Spelling("\\d\\d?([-/ ])" + MONTH + "\\1\\d{4}", "%d$1%b$1%Y"),
            new Spelling("\\d\\d?-" + MONTH + "-\\d\\d", "%d-%b-%y", "%y-%b-%d"),
            new Spelling(MONTH + " \\d\\d?(,?) \\d{4}", "%b %d$2 %Y"),
            new Spelling(WEEKDAY + "(,?) \\d\\d?([- ])" + MONTH + "\\2\\d{4}", "%a$1 %d$2%b$2%Y"),
            new Spelling(WEEKDAY + "(,?) " + MONTH + " \\d\\d?(,?) \\d{4}", "%a$1 %b %d$3 %Y"));
    private static final Pattern BEFORE_CLOCK_AND_YEAR = Pattern.compile(WEEKDAY + " " + MONTH + "  ?\\d\\d?");

    private TimeSpellings() {}

    /** Returns the formats that match the pattern of a text. The text may still be an impossible date in them. */
    static List<String> formatsFor(String text) {
        Matcher clock = CLOCK.matcher(text);
        boolean hasClock = clock.find();
        String date = hasClock ? text.substring(0, clock.start()) : text;
        String rest = hasClock ? clockFormat(clock) : "";
        if (rest.endsWith("%Y")) {
            return BEFORE_CLOCK_AND_YEAR.matcher(date).matches() ? List.of("%a %b %e" + rest) : List.of();
        }
        for (Spelling spelling : DATES) {
            Matcher match = spelling.pattern().matcher(date);
            if (match.matches()) {
                return spelling.formats().stream()
                        .map(format -> match.replaceFirst(format) + rest)
                        .toList();
            }
        }
        return List.of();
    }

    private static String clockFormat(Matcher clock) {
        String half = clock.group(5);
        String zone = clock.group(7);
        return clock.group(1) + (half == null ? "%H" : "%I") + ":%M" + (clock.group(2) == null ? "" : ":%S")
                + (clock.group(4) == null
                        ? ""
                        : clock.group(3) + (clock.group(4).length() == 3 ? "%L" : "%N"))
                + (half == null ? "" : half.startsWith(" ") ? " %p" : "%p")
                + (zone == null ? "" : clock.group(6) + (zone.contains(":") ? "%:z" : "%z"))
                + (clock.group(8) == null ? "" : " %Y");
    }
}
