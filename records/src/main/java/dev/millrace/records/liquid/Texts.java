package dev.millrace.records.liquid;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The operations on text in which Ruby differs from Java. Lengths count code points. */
final class Texts {
    private static final Pattern REFERENCE = Pattern.compile("\\\\([\\d&`'\\\\])");

    private Texts() {}

    static List<String> characters(String text) {
        Limits.ITEMS.check(text.length());
        return text.codePoints().mapToObj(Character::toString).toList();
    }

    static String capitalize(String text) {
        if (text.isEmpty()) {
            return text;
        }
        return Character.toString(Character.toTitleCase(text.codePointAt(0)))
                + text.substring(text.offsetByCodePoints(0, 1)).toLowerCase(Locale.ROOT);
    }

    /** A single space splits at runs of white space. Empty items at the end are dropped. */
    static List<String> split(String text, String separator) {
        if (separator.isEmpty()) {
            return characters(text);
        }
        boolean atSpaces = separator.equals(" ");
        String rest = Values.strip(text, atSpaces, false);
        return rest.isEmpty() ? List.of() : List.of(rest.split(atSpaces ? "\\s+" : Pattern.quote(separator), 0));
    }

    /** As in Ruby's {@code gsub}, a backslash in the replacement can refer to the match or to the text around it. */
    static String replace(String text, String target, String replacement, boolean all) {
        StringBuilder result = new StringBuilder();
        Matcher match = Pattern.compile(target, Pattern.LITERAL).matcher(text);
        for (boolean more = true; more && match.find(); more = all) {
            match.appendReplacement(result, "");
            result.append(REFERENCE
                    .matcher(replacement)
                    .replaceAll(reference -> Matcher.quoteReplacement(
                            switch (reference.group(1)) {
                                case "0", "&" -> target;
                                case "`" -> text.substring(0, match.start());
                                case "'" -> text.substring(match.end());
                                case "\\" -> "\\";
                                default -> "";
                            })));
            Limits.TEXT.check(result.length());
        }
        return match.appendTail(result).toString();
    }

    static String replaceLast(String text, String target, String replacement) {
        int start = text.lastIndexOf(target);
        return start < 0 ? text : text.substring(0, start) + replacement + text.substring(start + target.length());
    }

    /** The length includes the ellipsis. */
    static String truncate(String text, int length, String ellipsis) {
        if (text.codePointCount(0, text.length()) <= length) {
            return text;
        }
        int kept = Math.max(0, Math.max(0, length) - ellipsis.codePointCount(0, ellipsis.length()));
        return text.substring(0, text.offsetByCodePoints(0, kept)) + ellipsis;
    }

    static String truncateWords(String text, int count, String ellipsis) {
        List<String> words = List.of(Values.strip(text, true, false).split("\\s+", -1));
        int kept = Math.max(1, count);
        return words.size() <= kept ? text : String.join(" ", words.subList(0, kept)) + ellipsis;
    }

    /** Escapes all that is special in HTML except the ampersand. */
    static String escapeMarkup(String text) {
        return text.replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;")
                .replace("'", "&#39;");
    }
}
