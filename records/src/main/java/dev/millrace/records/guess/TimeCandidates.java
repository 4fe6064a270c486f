package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.records.time.TimeFormat;
import dev.millrace.records.time.TimeParser;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Tracks the time formats that can parse every value of a column so far. */
final class TimeCandidates {
    private final Map<String, TimeParser> remaining = new LinkedHashMap<>();
    private boolean begun;

    List<String> formats() {
        return List.copyOf(remaining.keySet());
    }

    boolean isExhausted() {
        return begun && remaining.isEmpty();
    }

    private static String withoutFraction(String format) {
        return format.replaceFirst("\\.%[LN]", "").replace("%:z", "%z");
    }

    /** Eliminates the formats that cannot parse a value, and returns whether any is left. */
    boolean accept(byte[] data, int from, int to) {
        if (isExhausted()) {
            return false;
        }
        int matches = 0;
        for (TimeParser parser : remaining.values()) {
            matches += parser.parse(data, from, to) ? 1 : 0;
        }
        if (matches == 0) {
            // A format with a fraction also reads what the same format without one did.
            Set<String> before = remaining.keySet().stream()
                    .map(TimeCandidates::withoutFraction)
                    .collect(Collectors.toSet());
            TimeSpellings.formatsFor(new String(data, from, to - from, UTF_8)).stream()
                    .filter(format -> !begun || before.contains(withoutFraction(format)))
                    .forEach(format -> remaining.put(
                            format, new TimeParser(TimeFormat.of(format), ZoneOffset.UTC, LocalDate.EPOCH)));
            begun = true;
        }
        if (matches < remaining.size()) {
            remaining.values().removeIf(parser -> !parser.parse(data, from, to));
        }
        return !remaining.isEmpty();
    }
}
