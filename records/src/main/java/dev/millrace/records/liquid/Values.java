package dev.millrace.records.liquid;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Ruby's rules for converting, indexing and comparing the values of a template. */
final class Values {
    /**
     * The keywords {@code empty} and {@code blank} in a comparison. Ruby without Rails finds no value equal to {@code
     * blank}.
     */
    enum Keyword {
        EMPTY,
        BLANK
    }

    private Values() {}

    static boolean isTrue(@Nullable Object value) {
        return value != null && !value.equals(false);
    }

    static boolean isArray(@Nullable Object value) {
        return value instanceof List && !(value instanceof Range);
    }

    static boolean isEmpty(@Nullable Object value) {
        return "".equals(value)
                || Map.of().equals(value)
                || (isArray(value) && List.of().equals(value));
    }

    /** A list that may hold nulls. */
    static List<@Nullable Object> listOf(@Nullable Object... items) {
        return Arrays.asList(items);
    }

    /** The items that a list filter works on: those of a list at any depth, none for null, or else the value itself. */
    static List<@Nullable Object> flatten(@Nullable Object value) {
        List<@Nullable Object> items = new ArrayList<>();
        if (value instanceof List<?> list) {
            list.forEach(item -> items.addAll(item instanceof List ? flatten(item) : listOf(item)));
        } else if (value != null) {
            items.add(value);
        }
        return items;
    }

    /** Returns the text that {@code {{ value }}} writes. */
    static String output(@Nullable Object value) {
        return isArray(value) ? join(value, "") : text(value);
    }

    static String join(@Nullable Object list, String separator) {
        StringBuilder joined = new StringBuilder();
        List<@Nullable Object> items = flatten(list);
        for (int i = 0; i < items.size(); i++) {
            Limits.TEXT.check(joined.append(i == 0 ? "" : separator)
                    .append(text(items.get(i)))
                    .length());
        }
        return joined.toString();
    }

    /** Ruby's {@code to_s}. */
    static String text(@Nullable Object value) {
        if (value instanceof Map) {
            throw new IllegalArgumentException("this is a whole set of variables; name one, as in env.NAME");
        }
        if (value instanceof List<?> list && isArray(value)) {
            return list.stream().map(Values::inspect).collect(Collectors.joining(", ", "[", "]"));
        }
        return value instanceof Double number ? Numeric.text(number) : Objects.toString(value, "");
    }

    private static String inspect(@Nullable Object value) {
        if (value instanceof String text) {
            return '"'
                    + text.replaceAll("[\"\\\\]", "\\\\$0").replace("\n", "\\n").replace("\t", "\\t")
                    + '"';
        }
        return value == null ? "nil" : text(value);
    }

    /** Removes ASCII white space, and no other, from the given ends. */
    static String strip(String text, boolean start, boolean end) {
        int from = 0;
        int to = text.length();
        while (start && from < to && isSpace(text.charAt(from))) {
            from++;
        }
        while (end && to > from && isSpace(text.charAt(to - 1))) {
            to--;
        }
        return text.substring(from, to);
    }

    private static boolean isSpace(char character) {
        return character == ' ' || (character >= '\t' && character <= '\r');
    }

    /** Converts a value to a count or an index, clamped to the range of an int. */
    static int integer(@Nullable Object value) {
        String digits = text(value).strip();
        if (!digits.matches("[-+]?\\d{1,100}")) {
            throw new IllegalArgumentException("write a whole number for a length, a limit or an offset");
        }
        return clamp(new BigInteger(digits));
    }

    static int clamp(BigInteger number) {
        return number.bitLength() < Integer.SIZE ? number.intValue() : number.signum() * Integer.MAX_VALUE;
    }

    /** {@code value[key]}. A negative index counts from the end. */
    static @Nullable Object index(@Nullable Object value, @Nullable Object key) {
        if (value instanceof List<?> list && isArray(value) && key instanceof BigInteger number) {
            int index = number.signum() < 0 ? list.size() + clamp(number) : clamp(number);
            return index >= 0 && index < list.size() ? list.get(index) : null;
        }
        return value instanceof Map<?, ?> map && key instanceof String ? map.get(key) : null;
    }

    /** {@code value.name}. */
    static @Nullable Object member(@Nullable Object value, String name) {
        if (value instanceof Map<?, ?> map && map.containsKey(name)) {
            return map.get(name);
        }
        return switch (name) {
            case "size" -> size(value);
            case "first" -> value instanceof List<?> list && !list.isEmpty() ? list.get(0) : null;
            case "last" -> value instanceof List<?> list && !list.isEmpty() ? list.get(list.size() - 1) : null;
            default -> null;
        };
    }

    private static @Nullable BigInteger size(@Nullable Object value) {
        if (value instanceof String text) {
            return BigInteger.valueOf(text.codePointCount(0, text.length()));
        }
        if (value instanceof List<?> list) {
            return BigInteger.valueOf(list.size());
        }
        if (value instanceof Map<?, ?> map) {
            return BigInteger.valueOf(map.size());
        }
        // The size of a Ruby integer is that of its storage.
        return value instanceof BigInteger ? BigInteger.valueOf(Long.BYTES) : null;
    }

    /** The result of a comparison. Null, booleans and lists are neither less nor greater than anything. */
    static boolean test(@Nullable Object left, String operator, @Nullable Object right) {
        return switch (operator) {
            case "==" -> areEqual(left, right);
            case "!=", "<>" -> !areEqual(left, right);
            case "contains" -> isTrue(right) && contains(left, right);
            default -> {
                if (!isOrdered(left) || !isOrdered(right)) {
                    yield false;
                }
                int order = compare(left, right);
                yield order == 0 ? operator.endsWith("=") : operator.startsWith(order < 0 ? "<" : ">");
            }
        };
    }

    private static boolean isOrdered(@Nullable Object value) {
        return value instanceof String || value instanceof Number;
    }

    private static boolean areEqual(@Nullable Object left, @Nullable Object right) {
        if (left instanceof Keyword || right instanceof Keyword) {
            return (left == Keyword.EMPTY && isEmpty(right)) || (right == Keyword.EMPTY && isEmpty(left));
        }
        return (left instanceof Number && right instanceof Number)
                ? compare(left, right) == 0
                : Objects.equals(left, right);
    }

    private static boolean contains(@Nullable Object whole, @Nullable Object part) {
        if (whole instanceof List<?> list) {
            return list.stream().anyMatch(item -> areEqual(item, part));
        }
        return whole instanceof String text ? text.contains(text(part)) : index(whole, part) != null;
    }

    static int compare(@Nullable Object left, @Nullable Object right) {
        if (left instanceof String a && right instanceof String b) {
            return Arrays.compare(a.codePoints().toArray(), b.codePoints().toArray());
        }
        if (left instanceof Number && right instanceof Number) {
            return Numeric.of(left).value().compareTo(Numeric.of(right).value());
        }
        throw new IllegalArgumentException("text cannot be compared with a number; assign it with `| plus: 0` first");
    }
}
