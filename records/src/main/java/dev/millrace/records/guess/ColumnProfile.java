package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.ColumnType;
import dev.millrace.records.config.YamlWriter;
import dev.millrace.records.text.ByteSearch;
import dev.millrace.records.text.Numbers;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects statistics on the values of one column, and infers the type that holds them all. */
final class ColumnProfile {
    /** A column that is mostly text after this many values is a string, so later values are not classified. */
    private static final int MIN_VALUES_FOR_TEXT = 1000;

    private static final Pattern CODE_NAME = Pattern.compile(
            "(?i)(.*[^a-z])?(id|no|nr|num|key|sku|zip)|.*(code|number|amount|count|price|total|(?-i:I[dD]))");
    /** In columns with such names, 1.10 is not 1.1. */
    private static final Pattern DOTTED_CODE_NAME =
            Pattern.compile("(?i)(.*[^a-z])?(ver|sku|section)|.*(version|code)");

    private static final List<Set<String>> BOOLEAN_PAIRS =
            List.of(Set.of("yes", "no"), Set.of("y", "n"), Set.of("t", "f"), Set.of("on", "off"));
    private static final Set<CellKind> NUMERIC =
            Set.of(CellKind.WHOLE, CellKind.DECIMAL, CellKind.EXPONENT_OR_CODE, CellKind.CODE, CellKind.LOCAL_NUMBER);
    /** The range of spreadsheet serial dates for the years 2000 to 2039. */
    private static final int FIRST_SERIAL = 36_526;

    private static final int LAST_SERIAL = 51_135;

    private record Example(String location, String value) {
        Example(Supplier<String> location, byte[] data, int from, int to) {
            this(location.get(), new String(data, from, to - from, UTF_8));
        }

        @Override
        public String toString() {
            return BadValue.quote(value) + " at " + location;
        }
    }

    private final Map<CellKind, long[]> counts = new EnumMap<>(CellKind.class);
    private final Map<CellKind, Example> examples = new EnumMap<>(CellKind.class);
    private final Map<NullMarker, Example> markers = new LinkedHashMap<>();
    private final Set<String> booleans = new HashSet<>();
    private final TimeCandidates times = new TimeCandidates();
    private final NumberCandidates numbers = new NumberCandidates();
    private final DigitCounts digits = new DigitCounts();
    private @Nullable Example firstOtherTime;
    private @Nullable Example padded;
    private long values;
    private boolean beyondDouble;
    private boolean indented = true;
    private boolean serials = true;

    boolean isEmpty() {
        return values == 0 && markers.isEmpty();
    }

    DigitCounts digits() {
        return digits;
    }

    Set<NullMarker> markers() {
        return markers.keySet();
    }

    /** Returns whether every unquoted value begins with a space, as when a comma and a space separate the fields. */
    boolean isIndented() {
        return isPadded() && indented;
    }

    boolean isPadded() {
        return padded != null;
    }

    /** Adds a cell. Its location is computed only if the cell is kept as an example. */
    void add(byte[] data, int start, int end, boolean quoted, Supplier<String> location) {
        int from = ByteSearch.skipSpaces(data, start, end);
        int to = ByteSearch.trimEnd(data, from, end);
        if (from == to) {
            return;
        }
        indented &= quoted || from > start;
        if (padded == null && !quoted && to - from < end - start) {
            padded = new Example(location, data, start, end);
        }
        if (to - from <= 4
                && "Nn\\#".indexOf(data[from]) >= 0
                && NullMarker.WORDS.contains(new String(data, from, to - from, UTF_8))) {
            markers.computeIfAbsent(
                    new NullMarker(new String(data, from, to - from, UTF_8), quoted),
                    marker -> new Example(location.get(), marker.word()));
        } else if (++values > MIN_VALUES_FOR_TEXT && count(CellKind.TEXT) * 2 > values) {
            counter(CellKind.TEXT)[0]++;
        } else {
            classify(data, from, to, location);
        }
    }

    private void classify(byte[] data, int from, int to, Supplier<String> location) {
        boolean wasTime = values > 1 && !times.isExhausted();
        boolean isTime = times.accept(data, from, to);
        CellKind kind = CellKind.ofPlainNumber(data, from, to);
        if (kind == null) {
            String text = isTime ? "" : new String(data, from, to - from, UTF_8);
            kind = isTime ? CellKind.TIME : CellKind.of(text);
            beyondDouble |= kind == CellKind.WHOLE && !Numbers.fitsDouble(text);
            if (kind == CellKind.BOOLEAN) {
                booleans.add(text.toLowerCase(Locale.ROOT));
            }
        }
        if (counter(kind)[0]++ == 0) {
            examples.put(kind, new Example(location, data, from, to));
        }
        if (wasTime && !isTime) {
            firstOtherTime = new Example(location, data, from, to);
        }
        numbers.accept(data, from, to, kind);
        digits.accept(data, from, to);
        serials = serials
                && (kind == CellKind.WHOLE || kind == CellKind.DECIMAL)
                && isSerial(Numbers.parseDouble(data, from, to));
    }

    private static boolean isSerial(double days) {
        return days >= FIRST_SERIAL && days <= LAST_SERIAL;
    }

    private long[] counter(CellKind kind) {
        return counts.computeIfAbsent(kind, any -> new long[1]);
    }

    private long count(CellKind... kinds) {
        long sum = 0;
        for (CellKind kind : kinds) {
            sum += counter(kind)[0];
        }
        return sum;
    }

    /**
     * Infers the column's type, and returns its entry for {@code columns}. Doubts are reported as notes.
     *
     * @param nulls the markers that the parser reads as null
     * @param localDecimals whether the file is from a locale where a point may group digits
     */
    Map<String, Object> decide(String name, Set<NullMarker> nulls, boolean localDecimals, Consumer<String> notes) {
        Optional<Example> unreadMarker = markers.entrySet().stream()
                .filter(marker -> !nulls.contains(marker.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
        ColumnType type = type(name);
        List<NumberCandidates.NumberFormat> local = type == ColumnType.STRING ? localFormats() : List.of();
        Consumer<String> staysText = why -> notes.accept("Column " + name + " stays a string: " + why);
        if ((type != ColumnType.STRING || !local.isEmpty()) && unreadMarker.isPresent()) {
            staysText.accept(
                    unreadMarker.get() + " is not read as null. If it is one, set null_string to it and guess again");
            type = ColumnType.STRING;
        } else if (local.size() == 1
                && !local.get(0).mayBeCodes()
                && !DOTTED_CODE_NAME.matcher(name).matches()) {
            notes.accept("Column " + name + " is read as numbers with separators, such as "
                    + examples.get(CellKind.LOCAL_NUMBER)
                    + ". If they are codes or lists, write type: string, without the separators");
            return entry(name, local.get(0));
        } else if (!local.isEmpty()) {
            staysText.accept(examples.get(CellKind.LOCAL_NUMBER)
                    + (local.size() > 1
                            ? " is ambiguous, since its separator may group thousands or begin a fraction. Write one of:"
                            : " may be a code. If it is a number, write:")
                    + numberLines(name));
        } else if (type == ColumnType.STRING) {
            explain(name).ifPresent(staysText);
        } else if (type == ColumnType.DOUBLE
                && (count(CellKind.DECIMAL) == 0
                        || DOTTED_CODE_NAME.matcher(name).matches())) {
            staysText.accept(examples.getOrDefault(CellKind.EXPONENT_OR_CODE, examples.get(CellKind.DECIMAL))
                    + " may be a code. If it is a number, write type: double");
            type = ColumnType.STRING;
        } else if (type == ColumnType.DOUBLE
                && localDecimals
                && numbers.formats().size() > 1) {
            staysText.accept("the point in " + examples.get(CellKind.DECIMAL) + " may group thousands. Write one of:"
                    + numberLines(name));
            type = ColumnType.STRING;
        } else if (type == ColumnType.TIMESTAMP && count(CellKind.WHOLE) > 0) {
            notes.accept("Column " + name
                    + " is read as times, since every value is one. If they are codes, write type: string");
        } else {
            serialsNote(name).ifPresent(notes);
        }
        return entry(name, type, type == ColumnType.TIMESTAMP ? times.formats().get(0) : "");
    }

    /** Returns a warning if all values are numbers that could stand for recent dates. */
    Optional<String> serialsNote(String name) {
        return Optional.of(
                        "Column " + name
                                + " stays numbers, though they may be a spreadsheet's serial dates. If so, save it with those cells formatted as dates")
                .filter(any -> serials);
    }

    static Map<String, Object> entry(String name, ColumnType type, String format) {
        Map<String, Object> entry = new LinkedHashMap<>();
        entry.put("name", name);
        entry.put("type", type.toString());
        if (!format.isEmpty()) {
            entry.put("format", format);
        }
        return entry;
    }

    private static Map<String, Object> entry(String name, NumberCandidates.NumberFormat format) {
        Map<String, Object> entry = entry(name, format.type(), "");
        entry.putAll(format.separators().options());
        return entry;
    }

    /** Returns the number formats that fit the column, if some of its values have separators. */
    private List<NumberCandidates.NumberFormat> localFormats() {
        return count(CellKind.LOCAL_NUMBER) > 0 ? numbers.formats() : List.of();
    }

    /** Whether the column shows that its file comes from a locale that writes a decimal comma. */
    boolean hasDecimalComma() {
        List<NumberCandidates.NumberFormat> local = localFormats();
        return local.size() == 1 && local.get(0).separators().decimal() == ',';
    }

    private String numberLines(String name) {
        return lines(numbers.formats().stream().map(format -> entry(name, format)));
    }

    /** Formats entries of {@code columns} as YAML lines, for the user to choose from. */
    static String lines(Stream<Map<String, Object>> entries) {
        return entries.map(entry -> "\n  "
                        + YamlWriter.write(Node.of(List.of(entry), Origin.GENERATED))
                                .strip())
                .collect(Collectors.joining());
    }

    private ColumnType type(String name) {
        if (values == 0) {
            return ColumnType.STRING;
        }
        if (times.formats().size() == 1
                && count(CellKind.TEXT) == 0
                && (count(CellKind.WHOLE) == 0
                        || (values > 1 && !CODE_NAME.matcher(name).matches()))) {
            return ColumnType.TIMESTAMP;
        }
        if (count(CellKind.WHOLE) == values) {
            return ColumnType.LONG;
        }
        if (count(CellKind.WHOLE, CellKind.DECIMAL, CellKind.EXPONENT_OR_CODE) == values && !beyondDouble) {
            return ColumnType.DOUBLE;
        }
        // One word alone, such as NO, may as well be a country.
        if (count(CellKind.BOOLEAN) == values
                && (Set.of("true", "false").containsAll(booleans) || BOOLEAN_PAIRS.contains(booleans))) {
            return ColumnType.BOOLEAN;
        }
        return count(CellKind.JSON) == values ? ColumnType.JSON : ColumnType.STRING;
    }

    /** Explains why the column is a string although most of its values look like another type. */
    private Optional<String> explain(String name) {
        if (times.formats().size() > 1) {
            return Optional.of("its dates, such as " + examples.get(CellKind.TIME)
                    + ", are ambiguous, since day and month can be read in more than one order. Write one of:"
                    + lines(times.formats().stream().map(format -> entry(name, ColumnType.TIMESTAMP, format))));
        }
        if (values > 0 && count(NUMERIC.toArray(CellKind[]::new)) * 2 >= values) {
            return outliers(EnumSet.copyOf(NUMERIC), "a number")
                    .or(
                            () -> example(CellKind.LOCAL_NUMBER)
                                    .map(
                                            example -> example
                                                    + " has a local number format: a unit, brackets, other digits, or separators that do not fit the other values. Save it with plain numbers such as 1234.5"))
                    .or(() -> example(CellKind.CODE).map(example -> "a number would change the digits of " + example))
                    .or(() -> Optional.of("a double cannot hold its largest whole numbers"));
        }
        if (values > 0 && count(CellKind.TIME) * 2 >= values) {
            return outliers(EnumSet.of(CellKind.TIME), "a time")
                    .or(() -> Optional.of(Objects.requireNonNullElse(firstOtherTime, examples.get(CellKind.TIME))
                            + " is no real date, or is not in the format of those before it"));
        }
        return count(CellKind.BOOLEAN) * 2 > values && booleans.size() > 1
                ? outliers(EnumSet.of(CellKind.BOOLEAN), "true or false")
                : Optional.empty();
    }

    private Optional<Example> example(CellKind kind) {
        return Optional.ofNullable(examples.get(kind));
    }

    private Optional<String> outliers(EnumSet<CellKind> expected, String what) {
        Set<CellKind> others = EnumSet.complementOf(expected);
        long cells = count(others.toArray(CellKind[]::new));
        return others.stream()
                .filter(examples::containsKey)
                .findFirst()
                .map(kind -> examples.get(kind) + " is not " + what + " (" + cells + " of " + values
                        + " cells are not). Mend that row, skip it, or name the value as null_string");
    }

    /** Returns a warning if the null marker occurs in a text column, where it may be an ordinary word. */
    Optional<String> nullNote(String name, NullMarker marker) {
        return Optional.ofNullable(markers.get(marker))
                .filter(example -> count(CellKind.TEXT) > 0 && marker.word().equalsIgnoreCase("null"))
                .map(example -> "Column " + name + " reads " + example + " as null. If it is text, remove null_string");
    }

    Optional<String> paddingNote(String name) {
        return Optional.ofNullable(padded)
                .map(example -> "Column " + name + " keeps the spaces around " + example
                        + ". To drop them, set trim_if_not_quoted: true");
    }
}
