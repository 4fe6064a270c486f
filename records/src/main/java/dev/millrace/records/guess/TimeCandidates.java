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

/** The formats that have read every value of a column so far. */
final class TimeCandidates {
    private final Map<String, TimeParser> alive = new LinkedHashMap<>();
    private boolean begun;

    List<String> formats() {
        return List.copyOf(alive.keySet());
    }

    boolean isDead() {
        return begun && alive.isEmpty();
    }

    private static String twin(String format) {
        return format.replaceFirst("\\.%[LN]", "").replace("%:z", "%z");
    }

    /** Narrows the formats by a value, and says whether any is left. */
    boolean accept(byte[] data, int from, int to) {
        if (isDead()) {
            return false;
        }
        int reading = 0;
        for (TimeParser parser : alive.values()) {
            reading += parser.parse(data, from, to) ? 1 : 0;
        }
        if (reading == 0) {
            // A format with a fraction also reads what its twin without one did.
            Set<String> before =
                    alive.keySet().stream().map(TimeCandidates::twin).collect(Collectors.toSet());
            TimeShapes.formatsFor(new String(data, from, to - from, UTF_8)).stream()
                    .filter(format -> !begun || before.contains(twin(format)))
                    .forEach(format ->
                            alive.put(format, new TimeParser(TimeFormat.of(format), ZoneOffset.UTC, LocalDate.EPOCH)));
            begun = true;
        }
        if (reading < alive.size()) {
            alive.values().removeIf(parser -> !parser.parse(data, from, to));
        }
        return !alive.isEmpty();
    }
}
