package dev.millrace.records.csv;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The header that was found among the skipped lines of a file.
 *
 * @param names as the file spells them; empty if the skipped lines are only a title
 * @param rowsBelow how many more records are skipped after the header, such as a row of units
 */
public record CsvHeader(String file, List<String> names, int rowsBelow) {
    private static final Pattern IGNORED = Pattern.compile("[\\s\\p{Z}\\p{Cf}_]");

    /**
     * Returns the keys by which header names are compared. Case, blanks and underscores are ignored unless two names
     * differ only in them. An exact duplicate gets a number.
     */
    public static List<String> keys(List<String> names) {
        Map<String, Long> uses = names.stream().collect(Collectors.groupingBy(CsvHeader::fold, Collectors.counting()));
        Map<String, Integer> seen = new HashMap<>();
        List<String> keys = new ArrayList<>();
        for (String name : names) {
            String folded = fold(name);
            String key = uses.getOrDefault(folded, 0L) > 1 ? name.strip() : folded;
            int count = seen.merge(key, 1, Integer::sum);
            keys.add(count == 1 ? key : key + " " + count);
        }
        return keys;
    }

    static String fold(String name) {
        return IGNORED.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }
}
