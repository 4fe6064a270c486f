package dev.millrace.api.config;

import dev.millrace.api.BoundedRegex;
import dev.millrace.api.WorkingFolder;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Parses the text of a setting.
 *
 * @param name the name of the type in the reference
 * @param parser throws {@link IllegalArgumentException} with a message that says what to write instead and does not quote the text
 */
public record ValueType<T>(String name, Function<String, T> parser) {
    public static final ValueType<String> TEXT = new ValueType<>("text", text -> text);

    /** {@link Settings} accepts the spellings of true and false that the format of the config has. */
    public static final ValueType<Boolean> BOOLEAN = new ValueType<>("true, false", Boolean::valueOf);

    public static final ValueType<Integer> POSITIVE = integer(1, Integer.MAX_VALUE);
    public static final ValueType<Integer> PORT = integer(0, 65_535).named("port");
    public static final ValueType<Long> COUNT = new ValueType<>("number", text -> whole(text, 0, Long.MAX_VALUE));
    public static final ValueType<Long> BYTES = COUNT.named("bytes");
    public static final ValueType<Duration> MILLISECONDS = duration("milliseconds", ChronoUnit.MILLIS);
    public static final ValueType<Duration> SECONDS = duration("seconds", ChronoUnit.SECONDS);
    public static final ValueType<Path> PATH = new ValueType<>("path", WorkingFolder::resolve);
    public static final ValueType<List<String>> NAMES = list("names", "\\s+");
    public static final ValueType<List<String>> COMMA_LIST = list("list with commas", "\\s*,\\s*");
    public static final ValueType<Pattern> REGEX = new ValueType<>("regex", ValueType::regex);
    /** Use this for a pattern that is applied to events or rows, so that no input can make it run too long. */
    public static final ValueType<BoundedRegex> BOUNDED_REGEX = REGEX.map(regex -> new BoundedRegex(regex.pattern()));

    public static final ValueType<Charset> CHARSET = new ValueType<>("charset", ValueType::charset);
    public static final ValueType<ZoneId> ZONE = new ValueType<>("time zone", ValueType::zone);

    /** Durations are capped at this. People write longer ones to mean "never", and those overflow as nanoseconds. */
    private static final long CENTURY_IN_DAYS = 36_500;

    public static ValueType<Integer> integer(int min, int max) {
        return new ValueType<>("number", text -> (int) whole(text, min, max));
    }

    /** Accepts one of an enum's constants, spelt as its {@code toString} gives it, in any letter case. */
    public static <E extends Enum<E>> ValueType<E> oneOf(Class<E> choices) {
        List<E> constants = List.of(choices.getEnumConstants());
        String names = constants.stream().map(E::toString).collect(Collectors.joining(", "));
        return new ValueType<>(
                names,
                text -> constants.stream()
                        .filter(constant -> constant.toString().equalsIgnoreCase(text))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException("write one of " + names)));
    }

    public <U> ValueType<U> map(Function<T, U> next) {
        return new ValueType<>(name, parser.andThen(next));
    }

    public ValueType<T> named(String newName) {
        return new ValueType<>(newName, parser);
    }

    private static ValueType<Duration> duration(String name, ChronoUnit unit) {
        long most = Duration.ofDays(CENTURY_IN_DAYS).dividedBy(unit.getDuration());
        return new ValueType<>(name, text -> Duration.of(Math.min(whole(text, 0, Long.MAX_VALUE), most), unit));
    }

    private static ValueType<List<String>> list(String name, String separator) {
        return new ValueType<>(
                name,
                text -> Stream.of(text.split(separator, -1))
                        .filter(item -> !item.isEmpty())
                        .distinct()
                        .toList());
    }

    private static long whole(String text, long min, long max) {
        long value;
        try {
            value = Long.parseLong(text);
        } catch (NumberFormatException e) {
            String hint = text.contains("#") ? "; a comment needs a line of its own" : "";
            throw new IllegalArgumentException("write a whole number" + hint, e);
        }
        if (value < min || value > max) {
            throw new IllegalArgumentException(
                    "write a number of " + (value < min ? "at least " + min : "at most " + max));
        }
        return value;
    }

    private static Pattern regex(String text) {
        try {
            return Pattern.compile(text);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException(
                    "write a Java regular expression, with each backslash doubled (" + e.getDescription() + ")", e);
        }
    }

    private static Charset charset(String text) {
        try {
            return Charset.forName(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("write a charset such as UTF-8", e);
        }
    }

    private static ZoneId zone(String text) {
        try {
            return ZoneId.of(text, ZoneId.SHORT_IDS);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    "write a time zone such as UTC or Asia/Seoul" + Spelling.hint(text, ZoneId.getAvailableZoneIds()),
                    e);
        }
    }
}
