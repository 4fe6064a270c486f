package dev.millrace.records.time;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.ValueType;
import java.time.Month;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A format of Ruby's {@code strftime} and {@code strptime}, as a list of simple directives. Immutable. */
public final class TimeFormat {
    /** The type of a setting that holds one. */
    public static final ValueType<TimeFormat> TYPE = new ValueType<>("time format", TimeFormat::of);

    static final char LITERAL = '\'';
    static final List<String> MONTHS = Stream.of(Month.values())
            .map(month -> month.name().charAt(0) + month.name().substring(1).toLowerCase(Locale.ROOT))
            .toList();
    static final List<String> DAYS =
            List.of("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday");

    private static final Pattern DIRECTIVE =
            Pattern.compile("%([-0_^#]*)(\\d{0,2})(:{0,2})[EO]?(.?)|[^%]+", Pattern.DOTALL);
    private static final String NUMERIC = "YCymdejHkIlMSLNsQUWVGguw";
    private static final String WORDS = "BbAaPpzZ";
    private static final Map<String, String> COMPOSITES = Map.ofEntries(
            Map.entry("F", "%Y-%m-%d"),
            Map.entry("T", "%H:%M:%S"),
            Map.entry("X", "%H:%M:%S"),
            Map.entry("D", "%m/%d/%y"),
            Map.entry("x", "%m/%d/%y"),
            Map.entry("R", "%H:%M"),
            Map.entry("r", "%I:%M:%S %p"),
            Map.entry("c", "%a %b %e %H:%M:%S %Y"),
            Map.entry("+", "%a %b %e %H:%M:%S %Z %Y"),
            Map.entry("v", "%e-%^b-%Y"),
            Map.entry("h", "%b"),
            Map.entry("n", "\n"),
            Map.entry("t", "\t"));

    /**
     * One directive, or one byte of literal text.
     *
     * @param code the directive's letter, or {@link #LITERAL}
     * @param pad what fills a number up to its width, or the literal byte
     */
    record Item(char code, byte pad, int width, boolean upperCase, int colons) {
        /** Whether the item stands for digits, as a directive or as literal text. */
        boolean isNumeric() {
            return code == LITERAL ? pad >= '0' && pad <= '9' : NUMERIC.indexOf(code) >= 0;
        }
    }

    private final String pattern;
    final Item[] items;

    final FixedWidthPrefix prefix;

    private TimeFormat(String pattern, Item[] items) {
        this.pattern = pattern;
        this.items = items;
        prefix = new FixedWidthPrefix(items);
    }

    /**
     * Compiles a format.
     *
     * @throws IllegalArgumentException if it has an unknown directive
     */
    public static TimeFormat of(String pattern) {
        if (pattern.startsWith("java:") || (!pattern.contains("%") && pattern.matches(".*(yy|dd|HH).*"))) {
            throw new IllegalArgumentException("write a Ruby-style format such as '%Y-%m-%d %H:%M:%S'");
        }
        List<Item> items = new ArrayList<>();
        compile(pattern.replaceFirst("^ruby:", ""), items);
        return new TimeFormat(pattern, items.toArray(Item[]::new));
    }

    private static void compile(String pattern, List<Item> items) {
        for (Matcher next = DIRECTIVE.matcher(pattern); next.find(); ) {
            String letter = next.group(4);
            if (letter == null || letter.equals("%")) {
                for (byte literal : (letter == null ? next.group() : letter).getBytes(UTF_8)) {
                    items.add(new Item(LITERAL, literal, 0, false, 0));
                }
            } else if (COMPOSITES.containsKey(letter)) {
                compile(COMPOSITES.get(letter), items);
            } else if (letter.length() == 1 && (NUMERIC + WORDS).contains(letter)) {
                items.add(directive(
                        letter.charAt(0),
                        next.group(1),
                        next.group(2),
                        next.group(3).length()));
            } else {
                throw new IllegalArgumentException(next.group() + " is not a directive; write %% for a percent sign");
            }
        }
    }

    private static Item directive(char code, String flags, String width, int colons) {
        int usual = switch (code) {
            case 'N' -> 9;
            case 'Y', 'G' -> 4;
            case 'j', 'L' -> 3;
            case 's', 'Q', 'u', 'w' -> 1;
            default -> 2;
        };
        boolean blanks = flags.contains("_") || ("ekl".indexOf(code) >= 0 && !flags.contains("0"));
        int wanted = width.isEmpty() ? usual : Integer.parseInt(width);
        return new Item(
                code,
                (byte) (blanks ? ' ' : '0'),
                flags.contains("-") && code != 'N' && code != 'L' ? 1 : wanted,
                flags.contains("^") || flags.contains("#"),
                colons);
    }

    @Override
    public String toString() {
        return pattern;
    }
}
