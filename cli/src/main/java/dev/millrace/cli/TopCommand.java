package dev.millrace.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.millrace.agent.flow.RuntimeMetrics;
import dev.millrace.agent.monitor.ControlSocket;
import dev.millrace.api.Metric;
import dev.millrace.api.Scheduler;
import dev.millrace.records.Table;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows a running agent in a terminal. */
@Command(name = "top", description = "Shows the rates, backlogs and errors of a running agent.")
final class TopCommand implements Callable<Integer> {
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final Map<Metric, String> BACKLOG_UNITS =
            Map.of(Metric.LAG_EVENTS, " behind", Metric.LAG_BYTES, " bytes behind", Metric.OPEN_FILES, " open files");
    private static final String CLEAR_SCREEN = "\033[H\033[2J";

    @Mixin
    AgentOptions options = new AgentOptions();

    @Option(names = "--once", description = "Print one table and end, as when the output is no terminal.")
    boolean once;

    @Override
    public Integer call() throws IOException {
        Path state = options.runningStateFolder();
        boolean live = !once && Boolean.getBoolean("millrace.terminal.out");
        JsonNode before = status(state);
        do {
            Scheduler.system().sleep(INTERVAL);
            JsonNode now = status(state);
            System.out.print((live ? CLEAR_SCREEN : "") + table(before, now));
            before = now;
        } while (live);
        return 0;
    }

    private static JsonNode status(Path state) throws IOException {
        try (BufferedReader answer = ControlSocket.ask(state, "status")) {
            return new ObjectMapper().readTree(answer);
        }
    }

    private static String table(JsonNode before, JsonNode now) {
        int width =
                now.findValuesAsText("name").stream().mapToInt(String::length).reduce("NAME".length(), Math::max);
        String layout = "%-8s %-" + width + "s %-10s %10s %14s %22s %8s %6s  %s%n";
        StringBuilder table = new StringBuilder("Agent " + now.path("agent").asText() + "\n\n"
                + String.format(
                        layout, "KIND", "NAME", "TYPE", "EVENTS/S", "EVENTS", "BACKLOG", "SKIPPED", "DEAD", "STATE"));
        long millis =
                Math.max(1, now.path("time").asLong() - before.path("time").asLong());
        for (JsonNode part : now.path("parts")) {
            long events = part.path("events").asLong();
            table.append(String.format(
                    layout,
                    part.path("kind").asText(),
                    part.path("name").asText(),
                    part.path("type").asText(),
                    number(Math.max(0, events - eventsIn(before, part)) * 1000 / millis),
                    number(part.path(RuntimeMetrics.DRAINED.name()).asLong(events)),
                    backlog(part),
                    value(part, RuntimeMetrics.SKIPPED),
                    number(now.path("deadLetters")
                            .path(part.path("kind").asText() + "."
                                    + part.path("name").asText())
                            .path("letters")
                            .asLong()),
                    state(part)));
        }
        if (now.has("refusedReload")) {
            JsonNode refused = now.path("refusedReload");
            table.append("\nThe reload at "
                    + Instant.ofEpochMilli(refused.path("time").asLong()) + " was refused:\n");
            refused.path("reason").asText().lines().forEach(line -> table.append(Table.safe(line) + "\n"));
        }
        return table.toString();
    }

    private static String state(JsonNode part) {
        return Stream.of("stuck", "degraded")
                .filter(part::hasNonNull)
                .map(key -> key.toUpperCase(Locale.ROOT) + ": "
                        + Table.safe(part.path(key).asText()))
                .findFirst()
                .orElse(part.path(RuntimeMetrics.STANDBY.name()).asLong() > 0 ? "standing by" : "ok");
    }

    /** Returns a component's count of events in an earlier status, or 0 if it did not run then. */
    private static long eventsIn(JsonNode status, JsonNode part) {
        for (JsonNode old : status.path("parts")) {
            if (old.path("kind").equals(part.path("kind")) && old.path("name").equals(part.path("name"))) {
                return old.path("events").asLong();
            }
        }
        return 0;
    }

    private static String backlog(JsonNode part) {
        if (part.has(RuntimeMetrics.CHANNEL_SIZE.name())) {
            return value(part, RuntimeMetrics.CAPACITY_USED) + " of " + value(part, RuntimeMetrics.CHANNEL_CAPACITY);
        }
        if (part.path(RuntimeMetrics.UNCOMMITTED.name()).asLong() > 0) {
            return value(part, RuntimeMetrics.UNCOMMITTED) + " to commit";
        }
        return BACKLOG_UNITS.entrySet().stream()
                .filter(unit -> part.has(unit.getKey().name()))
                .map(unit -> value(part, unit.getKey()) + unit.getValue())
                .collect(Collectors.joining());
    }

    private static String value(JsonNode part, Metric metric) {
        return number(part.path(metric.name()).asLong());
    }

    private static String number(long value) {
        return String.format(Locale.ENGLISH, "%,d", value);
    }
}
