package dev.millrace.records.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The separators in the numbers of one column, as in {@code 1,250.50} or {@code 1250,50}. Immutable.
 *
 * <p>A number need not be grouped. If it is, its last group has three digits, and those before it have three, or two as
 * in India. So a number that was written with other separators is refused, unless it reads both ways, like {@code 1,250}.
 */
public final class Separators {
    /**
     * Maps each thousands separator to the characters that are accepted for it, such as a no-break space for a space.
     */
    private static final Map<String, List<String>> SPELLINGS = Map.of(
            ",", List.of(","),
            ".", List.of("."),
            " ", List.of(" ", "\u00a0", "\u202f", "\u2009"),
            "'", List.of("'", "’"));

    public static final Setting<String> DECIMAL = Setting.of(
                    "decimal_separator",
                    oneOf(List.of(".", ","), "write '.' or ','"),
                    "What stands before the fraction in the column's numbers.")
            .byDefault(".");
    public static final Setting<String> THOUSANDS = Setting.of(
            "thousands_separator",
            oneOf(List.copyOf(SPELLINGS.keySet()), "write ',' or '.' or ' ' or \"'\""),
            "What groups the digits of the column's numbers.");

    private final char decimal;
    private final String thousands;
    private final byte[][] spellings;

    /** The thousands separator is empty if there is none. */
    public Separators(char decimal, String thousands) {
        this.decimal = decimal;
        this.thousands = thousands;
        spellings = SPELLINGS.getOrDefault(thousands, List.of()).stream()
                .map(Bytes::utf8)
                .toArray(byte[][]::new);
    }

    private static ValueType<String> oneOf(List<String> allowed, String advice) {
        return new ValueType<>("character", text -> {
            if (!allowed.contains(text)) {
                throw new IllegalArgumentException(advice);
            }
            return text;
        });
    }

    /** Reads the options of a column. The result is empty for a column of plain numbers. */
    static Optional<Separators> of(Settings column) {
        String decimal = column.get(DECIMAL);
        String thousands = column.find(THOUSANDS).orElse("");
        if (decimal.equals(".") && thousands.isEmpty()) {
            return Optional.empty();
        }
        if (decimal.equals(thousands)) {
            throw column.invalid(
                    THOUSANDS,
                    "is the decimal separator too; write decimal_separator: '" + (decimal.equals(".") ? "," : ".")
                            + "'");
        }
        return switch (column.get(ColumnTypes.TYPE)) {
            case LONG, DOUBLE, INT, FLOAT, DECIMAL -> Optional.of(new Separators(decimal.charAt(0), thousands));
            default ->
                throw column.invalid(
                        thousands.isEmpty() ? DECIMAL : THOUSANDS,
                        "applies only to numbers; remove it, or change the column's type");
        };
    }

    public char decimal() {
        return decimal;
    }

    public String thousands() {
        return thousands;
    }

    /** Returns the column options that configure these separators. */
    public Map<String, Object> options() {
        Map<String, Object> options = new LinkedHashMap<>();
        if (decimal != '.') {
            options.put(DECIMAL.key(), String.valueOf(decimal));
        }
        if (!thousands.isEmpty()) {
            options.put(THOUSANDS.key(), thousands);
        }
        return options;
    }

    /**
     * Replaces a buffer's content with a number's plain form, which has a decimal point and no groups. Only the separators
     * are checked here; what else the text holds is left to the parser of plain numbers.
     *
     * @return whether every separator is one of these and in its place
     */
    public boolean toPlain(byte[] data, int from, int to, Bytes plain) {
        plain.truncate(0);
        int at = from < to && (data[from] == '-' || data[from] == '+') ? from + 1 : from;
        plain.write(data, from, at - from);
        at = copyWholePart(data, at, to, plain);
        if (at < 0) {
            return false;
        }
        if (at < to && data[at] == decimal) {
            plain.write('.');
            at++;
        }
        plain.write(data, at, to - at);
        while (at < to && data[at] != '.' && data[at] != ',' && separatorLength(data, at, to) == 0) {
            at++;
        }
        return at == to;
    }

    /** Returns the error for a value that {@link #toPlain} refused. */
    BadValue mismatch(byte[] data, int from, int to) {
        return BadValue.of(
                new String(data, from, to - from, UTF_8),
                "is not a number like 1" + thousands + "234" + decimal + "5, as the column's " + DECIMAL.key() + " and "
                        + THOUSANDS.key() + " require");
    }

    /** Returns where the digits before the fraction end, or -1 if their groups have the wrong sizes. */
    private int copyWholePart(byte[] data, int from, int to, Bytes plain) {
        int at = copyDigits(data, from, to, plain);
        int first = at - from;
        int middle = 0;
        int last = 0;
        for (int gap; (gap = separatorLength(data, at, to)) > 0; ) {
            if (middle != 0 && last != middle) {
                return -1;
            }
            middle = last;
            int start = at + gap;
            at = copyDigits(data, start, to, plain);
            last = at - start;
            if (last != 2 && last != 3) {
                return -1;
            }
        }
        boolean fits = last == 0 || (last == 3 && first > 0 && first <= (middle == 2 ? 2 : 3) && data[from] != '0');
        return fits ? at : -1;
    }

    private static int copyDigits(byte[] data, int from, int to, Bytes plain) {
        int at = from;
        while (at < to && data[at] >= '0' && data[at] <= '9') {
            at++;
        }
        plain.write(data, from, at - from);
        return at;
    }

    private int separatorLength(byte[] data, int at, int to) {
        for (byte[] spelling : spellings) {
            if (ByteSearch.startsWith(data, at, to, spelling)) {
                return spelling.length;
            }
        }
        return 0;
    }
}
