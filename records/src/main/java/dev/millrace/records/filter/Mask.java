package dev.millrace.records.filter;

import dev.millrace.api.BoundedRegex;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.BadValue;
import java.util.Optional;

/** One way to hide a text behind asterisks. Positions and lengths count Unicode code points. */
interface Mask {
    /** Which part of a text is hidden. */
    enum Kind {
        ALL,
        EMAIL,
        REGEX,
        SUBSTRING
    }

    Setting<Kind> KIND = Setting.of("type", ValueType.oneOf(Kind.class), "");
    Setting<String> PATTERN = Setting.text("pattern", "");
    /** With 0 there is an asterisk for each hidden character. */
    Setting<Integer> LENGTH =
            Setting.of("length", ValueType.integer(0, 10_000), "").byDefault(0);

    Setting<Integer> START =
            Setting.of("start", ValueType.integer(0, Integer.MAX_VALUE), "").byDefault(0);
    Setting<Integer> END = Setting.of("end", ValueType.POSITIVE, "").byDefault(Integer.MAX_VALUE);

    /**
     * Returns the masked text.
     *
     * @throws BadValue if the text makes a regex exceed its limit
     */
    String apply(String text);

    static Mask of(Settings entry) {
        int length = entry.get(LENGTH);
        return switch (entry.find(KIND).orElseGet(() -> kindInPattern(entry))) {
            case ALL -> text -> hide(text, 0, text.length(), length);
            // A text without an at sign has no domain to keep.
            case EMAIL -> text -> hide(text, 0, text.contains("@") ? text.lastIndexOf('@') : text.length(), length);
            case REGEX -> regex(entry.as(PATTERN, ValueType.BOUNDED_REGEX));
            case SUBSTRING -> substring(entry, length);
        };
    }

    /** Early releases of Embulk's plugin named the kind in {@code pattern}. Later ones hide all, whatever the pattern. */
    private static Kind kindInPattern(Settings entry) {
        return entry.find(PATTERN).equals(Optional.of("email")) ? Kind.EMAIL : Kind.ALL;
    }

    private static Mask regex(BoundedRegex pattern) {
        return text -> {
            try {
                return pattern.replaceAll(text, "*");
            } catch (BoundedRegex.LimitExceeded e) {
                throw new BadValue("the value " + e.problem());
            }
        };
    }

    private static Mask substring(Settings entry, int length) {
        int start = entry.get(START);
        int end = entry.get(END);
        if (end <= start) {
            throw entry.invalid(END, "must be greater than start, or nothing is masked");
        }
        return text -> {
            int size = text.codePointCount(0, text.length());
            return size <= start
                    ? text
                    : hide(
                            text,
                            text.offsetByCodePoints(0, start),
                            text.offsetByCodePoints(0, Math.min(end, size)),
                            length);
        };
    }

    private static String hide(String text, int from, int to, int length) {
        return text.substring(0, from)
                + "*".repeat(length > 0 ? length : text.codePointCount(from, to))
                + text.substring(to);
    }
}
