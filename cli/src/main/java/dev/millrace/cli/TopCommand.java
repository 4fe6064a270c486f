package dev.millrace.cli;

import dev.millrace.agent.monitor.ControlSocket;
import dev.millrace.api.load.Data;
import dev.millrace.records.Table;
import dev.millrace.records.json.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows a running agent in a terminal. */
@Command(name = "top", description = "Shows the rates, backlogs and errors of a running agent.")
final class TopCommand implements Callable<Integer> {
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final String CLEAR_SCREEN = "\033[H\033[2J";

    @Mixin
    AgentOptions options = new AgentOptions();

    @Option(names = "--once", description = "Print one table and end, as when the output is no terminal.")
    boolean once;

    @Override
    public Integer call() throws IOException {
        Path state = options.runningStateFolder();
        boolean live = !once && Boolean.getBoolean("millrace.terminal.out");
        Data before = status(state);
        do {
            LockSupport.parkNanos(INTERVAL.toNanos());
            Data now = status(state);
            System.out.print((live ? CLEAR_SCREEN : "") + table(before, now));
            before = now;
        } while (live);
        return 0;
    }

    private static Data status(Path state) throws IOException {
        try (BufferedReader answer = ControlSocket.ask(state, "status")) {
            return Data.of(Json.parse(Objects.requireNonNullElse(answer.readLine(), "{}")));
        }
    }

    private static String table(Data before, Data now) {
        List<Data> parts = now.list("parts");
        String layout = "%-8s %-"
                + Math.max(
                        4,
                        parts.stream()
                                .mapToInt(part -> part.text("name").length())
                                .max()
                                .orElse(0)) + "s %-10s %10s %14s %22s %6s  %s%n";
        StringBuilder table = new StringBuilder("Agent " + now.text("agent") + "\n\n"
                + String.format(layout, "KIND", "NAME", "TYPE", "EVENTS/S", "EVENTS", "BACKLOG", "DEAD", "STATE"));
        for (Data part : parts) {
            long earlier = before.list("parts").stream()
                    .filter(old -> old.text("kind").equals(part.text("kind"))
                            && old.text("name").equals(part.text("name")))
                    .mapToLong(old -> old.number("events"))
                    .sum();
            long rate = Math.max(0, part.number("events") - earlier)
                    * 1000
                    / Math.max(1, now.number("time") - before.number("time"));
            table.append(String.format(
                    layout,
                    part.text("kind"),
                    part.text("name"),
                    part.text("type"),
                    number(rate),
                    number(part.number(part.has("EventDrainSuccessCount") ? "EventDrainSuccessCount" : "events")),
                    backlog(part),
                    number(part.number("DeadLetterCount")),
                    part.has("stuck") ? "STUCK: " + Table.safe(part.text("stuck")) : "ok"));
        }
        return table.toString();
    }

    private static String backlog(Data part) {
        if (part.has("ChannelSize")) {
            return number(part.number("ChannelSize")) + " of " + number(part.number("ChannelCapacity"));
        }
        return Map.of("LagEvents", " behind", "LagBytes", " bytes behind", "OpenFileCount", " open files")
                .entrySet()
                .stream()
                .filter(unit -> part.has(unit.getKey()))
                .map(unit -> number(part.number(unit.getKey())) + unit.getValue())
                .collect(Collectors.joining());
    }

    private static String number(long value) {
        return String.format(Locale.ENGLISH, "%,d", value);
    }
}
