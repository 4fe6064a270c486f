package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Page;
import dev.millrace.records.json.Json;
import dev.millrace.records.text.Numbers;
import dev.millrace.records.text.TextInput;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Guesses a column for each member of some JSON objects. */
final class JsonGuess {
    private static final Pattern START = Pattern.compile("\\s*((//|```)[^\\n]*\\s+)?(\\[\\s*)?\\{\\s*[\"}]");
    private static final Pattern TIME_NAME =
            Pattern.compile("(?i)(.*[^a-z])?(ts|at|epoch)|.*(time|timestamp|date|(?-i:At))(_?ms|_?millis)?");

    /** An integer may be a time if it is within these epoch seconds, the years 2001 to 2099. */
    private static final long FIRST_SECOND = 1_000_000_000L;

    private static final long LAST_SECOND = 4_102_444_800L;

    /** Deeper values stay JSON. */
    private static final int MAX_DEPTH = 8;

    /** Objects with more kinds of members than this are maps, whose keys are data. */
    private static final int MAX_STRUCT_MEMBERS = 100;

    private JsonGuess() {}

    static boolean looksLikeJson(String text) {
        return START.matcher(text).lookingAt();
    }

    static List<Map<String, Object>> columns(
            Settings seed, Sample sample, Charset charset, boolean findsExactTypes, List<String> notes)
            throws IOException {
        Parser whole = seed.ofType("json")
                .withDefaults(Map.of(TextInput.CHARSET.key(), charset.name()))
                .create(Parser.class);
        Map<String, Member> members = new LinkedHashMap<>();
        sample.scan((in, name, quota) -> whole.read(in, name, task -> {
            Page page = task.read();
            for (int row = 0; row < page.size(); row++) {
                if (Json.parse(String.valueOf(page.column(0).get(row))) instanceof Map<?, ?> object) {
                    object.forEach((key, value) -> members.computeIfAbsent(key.toString(), any -> new Member())
                            .add(value, name, findsExactTypes ? 0 : MAX_DEPTH));
                }
            }
            quota.use(page.weight());
        }));
        if (members.isEmpty() || members.size() > TableProfile.MAX_COLUMNS) {
            throw new IOException("the input's JSON objects have " + members.size()
                    + " different members, which make no table; list the columns yourself");
        }
        return members.entrySet().stream()
                .map(member -> findsExactTypes
                        ? member.getValue().decideExactly(member.getKey(), notes)
                        : member.getValue().decide(member.getKey(), notes))
                .toList();
    }

    /** Collects statistics on the values of one member. */
    private static final class Member {
        private final Set<ColumnType> types = EnumSet.noneOf(ColumnType.class);
        private final ColumnProfile texts = new ColumnProfile();
        private double least = Double.POSITIVE_INFINITY;
        private double most = Double.NEGATIVE_INFINITY;
        private boolean beyondDouble;
        private final DigitCounts digits = new DigitCounts();

        /** The members of the objects among the values, until there are too many for a struct. */
        private final Map<String, Member> members = new LinkedHashMap<>();

        private @Nullable Member mapValues;
        private @Nullable Member items;

        void add(@Nullable Object value, String file, int depth) {
            if (depth < MAX_DEPTH) {
                addParts(value, file, depth + 1);
            }
            if (value instanceof String text) {
                types.add(ColumnType.STRING);
                byte[] bytes = text.getBytes(UTF_8);
                texts.add(bytes, 0, bytes.length, true, () -> file);
            } else if (value instanceof Number number) {
                types.add(number instanceof Long ? ColumnType.LONG : ColumnType.DOUBLE);
                beyondDouble |= !(number instanceof Double) && !Numbers.fitsDouble(number.toString());
                byte[] plain = (number instanceof Double real && Double.isFinite(real)
                                ? BigDecimal.valueOf(real).toPlainString()
                                : number.toString())
                        .getBytes(UTF_8);
                digits.accept(plain, 0, plain.length);
                least = Math.min(least, number.doubleValue());
                most = Math.max(most, number.doubleValue());
            } else if (value != null) {
                types.add(value instanceof Boolean ? ColumnType.BOOLEAN : ColumnType.JSON);
            }
        }

        private void addParts(@Nullable Object value, String file, int depth) {
            if (value instanceof List<?> list) {
                items = items != null ? items : new Member();
                for (Object item : list) {
                    items.add(item, file, depth);
                }
            } else if (value instanceof Map<?, ?> object) {
                mapValues = mapValues != null ? mapValues : new Member();
                for (Map.Entry<?, ?> member : object.entrySet()) {
                    mapValues.add(member.getValue(), file, MAX_DEPTH);
                    if (members.size() <= MAX_STRUCT_MEMBERS) {
                        members.computeIfAbsent(member.getKey().toString(), any -> new Member())
                                .add(member.getValue(), file, depth);
                    }
                }
            }
        }

        /** Works like {@link #decide}, and finds dates, decimals, lists, maps and structs too. */
        Map<String, Object> decideExactly(String name, List<String> notes) {
            List<String> remarks = new ArrayList<>();
            Map<String, Object> entry = ExactTypes.refine(
                    decide(name, remarks), types.contains(ColumnType.STRING) ? new DigitCounts() : digits, remarks);
            notes.addAll(remarks);
            if (!types.equals(Set.of(ColumnType.JSON)) || (items == null) == (mapValues == null)) {
                return entry;
            }
            if (items != null) {
                return items.types.isEmpty() ? entry : nested(name, "list", "element", items.unnamed(name, notes));
            }
            if (members.isEmpty()) {
                return entry;
            }
            boolean areNames = members.size() <= MAX_STRUCT_MEMBERS
                    && members.keySet().stream().allMatch(key -> key.matches("[A-Za-z_]\\w*"))
                    && members.keySet().stream()
                                    .map(key -> key.toLowerCase(Locale.ROOT))
                                    .distinct()
                                    .count()
                            == members.size();
            return areNames
                    ? nested(
                            name,
                            "struct",
                            "fields",
                            members.entrySet().stream()
                                    .map(member -> member.getValue().decideExactly(member.getKey(), notes))
                                    .toList())
                    : nested(name, "map", "value", requireNonNull(mapValues).unnamed(name, notes));
        }

        /** Decides the type of a list's items or a map's values, which go by the name of their column. */
        private Map<String, Object> unnamed(String name, List<String> notes) {
            Map<String, Object> entry = new LinkedHashMap<>(decideExactly(name, notes));
            entry.remove("name");
            return entry;
        }

        private static Map<String, Object> nested(String name, String type, String key, Object parts) {
            Map<String, Object> entry = new LinkedHashMap<>(Map.of("name", name));
            entry.put("type", type);
            entry.put(key, parts);
            return entry;
        }

        Map<String, Object> decide(String name, List<String> notes) {
            if (types.equals(Set.of(ColumnType.STRING))) {
                // What is quoted stays a string, unless it is a time.
                List<String> remarks = new ArrayList<>();
                Map<String, Object> entry = texts.decide(name, Set.of(), false, remarks::add);
                if (Set.of("long", "double").contains(entry.get("type"))) {
                    notes.add("Column " + name
                            + " stays a string: its numbers are in quotes. To read them as numbers, write:"
                            + ColumnProfile.lines(Stream.of(entry)));
                } else {
                    remarks.stream()
                            .filter(remark -> remark.matches("(?s).*(date|time|ambiguous).*"))
                            .forEach(notes::add);
                }
                return "timestamp".equals(entry.get("type")) ? entry : ColumnProfile.entry(name, ColumnType.STRING, "");
            }
            if (types.equals(Set.of(ColumnType.LONG))
                    && TIME_NAME.matcher(name).matches()
                    && (isTime(1) || isTime(1000))) {
                notes.add("Column " + name + " is read as " + (isTime(1) ? "seconds" : "milliseconds")
                        + " since 1970. If it is no time, write type: long");
                return ColumnProfile.entry(name, ColumnType.TIMESTAMP, isTime(1) ? "%s" : "%Q");
            }
            if (types.contains(ColumnType.DOUBLE)
                    && Set.of(ColumnType.LONG, ColumnType.DOUBLE).containsAll(types)) {
                if (beyondDouble) {
                    notes.add("Column " + name + " stays a string: a double cannot hold all digits of its numbers");
                }
                return ColumnProfile.entry(name, beyondDouble ? ColumnType.STRING : ColumnType.DOUBLE, "");
            }
            if (types.size() > 1) {
                notes.add("Column " + name + " stays JSON: its values are of the types " + types);
                return ColumnProfile.entry(name, ColumnType.JSON, "");
            }
            return ColumnProfile.entry(name, types.stream().findFirst().orElse(ColumnType.STRING), "");
        }

        private boolean isTime(long perSecond) {
            return least >= FIRST_SECOND * perSecond && most < LAST_SECOND * perSecond;
        }
    }
}
