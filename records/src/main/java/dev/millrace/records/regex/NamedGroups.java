package dev.millrace.records.regex;

import dev.millrace.api.BoundedRegex;
import dev.millrace.api.config.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * A regular expression whose groups may have any word as a name, also written {@code (?P<name>...)}.
 *
 * @param names in the order of the groups
 */
record NamedGroups(BoundedRegex pattern, List<String> names) {
    private static final Pattern TOKEN =
            Pattern.compile("\\\\Q.*?\\\\E|\\\\k<(\\w+)>|\\\\.|\\(\\?P?<(\\w+)>", Pattern.DOTALL);

    /**
     * Compiles an expression. Java allows no underscore in a group name, so the groups are renamed to g0, g1 and so on.
     */
    static NamedGroups compile(String regex) {
        List<String> names = new ArrayList<>();
        String numbered = TOKEN.matcher(regex).replaceAll(token -> {
            if (token.group(2) == null) {
                return token.group(1) == null ? "$0" : "\\\\k<g" + names.indexOf(token.group(1)) + ">";
            }
            if (names.contains(token.group(2))) {
                throw new IllegalArgumentException("two groups are named " + token.group(2));
            }
            names.add(token.group(2));
            return "(?<g" + (names.size() - 1) + ">";
        });
        if (names.isEmpty()) {
            throw new IllegalArgumentException(
                    "write common, combined, or a regular expression with groups such as (?<level>\\w+)");
        }
        try {
            return new NamedGroups(new BoundedRegex(numbered), names);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("this is no regular expression: " + e.getDescription(), e);
        }
    }

    /** Returns the name that a group has in the compiled {@link #pattern}. */
    String alias(String name) {
        if (!names.contains(name)) {
            throw new IllegalArgumentException("the pattern has no group named " + name + Spelling.hint(name, names));
        }
        return "g" + names.indexOf(name);
    }
}
