package dev.millrace.records.filter;

import dev.millrace.api.BoundedRegex;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Filter;
import dev.millrace.api.page.Schema;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Renames columns, by a list and then by rules. */
public final class RenameFilter {
    private static final Setting<String> COLUMNS = Setting.mapping("columns", "New names by old ones.");

    private enum Rule {
        UPPER_TO_LOWER,
        LOWER_TO_UPPER,
        CHARACTER_TYPES,
        FIRST_CHARACTER_TYPES,
        REGEX_REPLACE,
        TRUNCATE,
        UNIQUE_NUMBER_SUFFIX
    }

    private static final Setting<Rule> RULE =
            Setting.of("rule", ValueType.oneOf(Rule.class), "").required();
    private static final Setting<String> PASS_TYPES = Setting.list("pass_types", "");
    private static final Setting<String> PASS_CHARACTERS =
            Setting.text("pass_characters", "").byDefault("");
    private static final Setting<String> REPLACE = Setting.text("replace", "");
    private static final Setting<String> PREFIX = Setting.text("prefix", "");
    private static final Setting<BoundedRegex> MATCH = Setting.of("match", ValueType.BOUNDED_REGEX, "");
    private static final Setting<Integer> MAX_LENGTH = Setting.of("max_length", ValueType.POSITIVE, "");
    private static final Setting<String> DELIMITER =
            Setting.text("delimiter", "").byDefault("_");
    private static final Setting<Integer> DIGITS =
            Setting.of("digits", ValueType.integer(1, 100), "").byDefault(1);
    private static final Setting<Long> OFFSET =
            Setting.of("offset", ValueType.COUNT, "").byDefault(1);
    private static final Setting<String> RULES = Setting.list(
                    "rules",
                    "Then these, in order. Each has a `rule`: `upper_to_lower`; `lower_to_upper`; `character_types` (`pass_types`, `pass_characters`, `replace`); `first_character_types` (the same, or `prefix`); `regex_replace` (`match`, `replace`); `truncate` (`max_length`); `unique_number_suffix` (`delimiter`, `digits`, `max_length`, `offset`).")
            .withEntryKeys(
                    RULE, PASS_TYPES, PASS_CHARACTERS, REPLACE, PREFIX, MATCH, MAX_LENGTH, DELIMITER, DIGITS, OFFSET);

    public static final ComponentType<Filter> TYPE = new ComponentType<>(
            Filter.class,
            List.of("rename"),
            "Renames columns.",
            List.of(COLUMNS, RULES),
            options -> schema -> bind(options, schema));

    private RenameFilter() {}

    private static Filter.Stage bind(Settings options, Schema input) {
        Map<String, String> renamed = options.textMap(COLUMNS);
        renamed.keySet().forEach(old -> options.validate(COLUMNS, () -> input.indexOf(old)));
        List<String> names = input.names().stream()
                .map(name -> renamed.getOrDefault(name, name))
                .toList();
        for (Settings rule : options.items(RULES)) {
            names = apply(rule, names);
        }
        Iterator<String> next = names.iterator();
        return new Filter.Stateless(
                new Schema(input.fields().stream()
                        .map(field -> field.named(next.next()))
                        .toList()),
                page -> page);
    }

    private static List<String> apply(Settings rule, List<String> names) {
        UnaryOperator<String> change = switch (rule.get(RULE)) {
            case UPPER_TO_LOWER -> name -> name.toLowerCase(Locale.ROOT);
            case LOWER_TO_UPPER -> name -> name.toUpperCase(Locale.ROOT);
            case CHARACTER_TYPES ->
                name -> name.replaceAll(
                        rejectedCharacter(rule),
                        Matcher.quoteReplacement(rule.find(REPLACE).orElse("_")));
            case FIRST_CHARACTER_TYPES ->
                name -> name.replaceFirst("^" + rejectedCharacter(rule), firstReplacement(rule));
            case REGEX_REPLACE -> name -> replace(rule, name);
            case TRUNCATE -> name -> truncate(name, rule.find(MAX_LENGTH).orElse(128));
            case UNIQUE_NUMBER_SUFFIX -> numbering(rule, names);
        };
        return names.stream().map(change).toList();
    }

    /** Returns a regex that matches a character which the rule does not allow. */
    private static String rejectedCharacter(Settings rule) {
        List<String> types = rule.texts(PASS_TYPES);
        String characters = rule.get(PASS_CHARACTERS);
        if (!List.of("a-z", "A-Z", "0-9").containsAll(types)) {
            throw rule.invalid(PASS_TYPES, "write some of a-z, A-Z and 0-9");
        }
        String passing = String.join("", types) + (characters.isEmpty() ? "" : Pattern.quote(characters));
        return passing.isEmpty() ? "[\\s\\S]" : "[^" + passing + "]";
    }

    private static String firstReplacement(Settings rule) {
        if (rule.isSet(PREFIX) == rule.isSet(REPLACE)) {
            throw rule.invalid(RULE, "needs either replace or prefix");
        }
        return rule.isSet(PREFIX)
                ? Matcher.quoteReplacement(rule.get(PREFIX)) + "$0"
                : Matcher.quoteReplacement(rule.get(REPLACE));
    }

    private static String replace(Settings rule, String name) {
        try {
            return rule.get(MATCH).replaceAll(name, rule.get(REPLACE));
        } catch (BoundedRegex.LimitExceeded e) {
            throw rule.invalid(MATCH, "the name of a column " + e.problem());
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw rule.invalid(REPLACE, String.valueOf(e.getMessage()));
        }
    }

    private static String truncate(String name, int length) {
        return name.substring(0, Math.min(name.length(), Math.max(0, length)));
    }

    private static UnaryOperator<String> numbering(Settings rule, List<String> names) {
        int max = rule.find(MAX_LENGTH).orElse(Integer.MAX_VALUE);
        Set<String> original = names.stream().map(name -> truncate(name, max)).collect(Collectors.toSet());
        Set<String> given = new HashSet<>();
        Map<String, Long> last = new HashMap<>();
        return name -> {
            String candidate = truncate(name, max);
            boolean free = given.add(candidate);
            while (!free) {
                long number = last.merge(name, rule.get(OFFSET) + 1, (before, first) -> before + 1);
                String suffix = rule.get(DELIMITER) + String.format(Locale.ROOT, "%0" + rule.get(DIGITS) + "d", number);
                candidate = truncate(name, max - suffix.length()) + suffix;
                free = !original.contains(candidate) && given.add(candidate);
            }
            return candidate;
        };
    }
}
