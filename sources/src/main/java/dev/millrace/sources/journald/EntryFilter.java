package dev.millrace.sources.journald;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Chooses the entries that become events. An entry must pass all three tests.
 *
 * @param units the units whose entries pass, or none for all
 * @param priority the least urgent priority that passes, from 0 to 7
 * @param matches for each field, the values of which it must have one
 */
record EntryFilter(Set<String> units, int priority, Map<String, List<String>> matches) {
    /** A unit's own entries have the first field. Those that systemd writes about it have one of the others. */
    private static final List<String> UNIT_FIELDS =
            List.of("_SYSTEMD_UNIT", "UNIT", "OBJECT_SYSTEMD_UNIT", "COREDUMP_UNIT");

    private static final String PRIORITY = "PRIORITY";

    /** The priority of an entry that has none, which is journald's default. */
    private static final int INFO = 6;

    Stream<String> fields() {
        return Stream.of(UNIT_FIELDS, List.of(PRIORITY), matches.keySet()).flatMap(Collection::stream);
    }

    boolean test(JournalEntry entry) {
        return priorityOf(entry) <= priority
                && (units.isEmpty()
                        || UNIT_FIELDS.stream().anyMatch(field -> !Collections.disjoint(units, entry.values(field))))
                && matches.entrySet().stream()
                        .noneMatch(match -> Collections.disjoint(match.getValue(), entry.values(match.getKey())));
    }

    private static int priorityOf(JournalEntry entry) {
        String text = entry.text(PRIORITY);
        int digit = text == null || text.length() != 1 ? -1 : Character.digit(text.charAt(0), 8);
        return digit < 0 ? INFO : digit;
    }
}
