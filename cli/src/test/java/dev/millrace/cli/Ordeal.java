package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Kills a real agent several times while numbered lines are on their way, and counts what arrived. */
final class Ordeal {
    private static final int KILLS = 3;
    private static final int CHUNK = 60_000;
    private static final String END = "end";

    /** Hands lines to the agent's source. */
    interface Feeder {
        void feed(List<String> lines) throws Exception;
    }

    private final List<String> sent = new ArrayList<>();
    private final Random random = new Random(1);
    private final Path home;
    private final Conf conf;
    private final Feeder feeder;

    Ordeal(Path home, Conf conf, Feeder feeder) {
        this.home = home;
        this.conf = conf;
        this.feeder = feeder;
    }

    static Feeder appendingTo(Path log) {
        return lines -> Files.write(log, lines, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    /** Expects each line once in each of the outputs. The sinks must finish files that idle. */
    void expectExactlyOnceIn(Output... outputs) throws Exception {
        int killsInFlight = 0;
        for (int kill = 0; kill < KILLS; kill++) {
            feed(IntStream.range(sent.size(), sent.size() + CHUNK)
                    .mapToObj(n -> n + " " + Long.toHexString(random.nextLong()).repeat(6))
                    .toList());
            long enough = outputs[0].bytes() + 100_000 + random.nextInt(300_000);
            try (AgentProcess agent = AgentProcess.start(home, conf)) {
                agent.until(() -> outputs[0].bytes() > enough);
            }
            killsInFlight += publishedLines(outputs[0]) < sent.size() ? 1 : 0;
        }
        assertThat(killsInFlight).as("kills that left work undone").isPositive();

        feed(List.of(END));
        try (AgentProcess agent = AgentProcess.start(home, conf)) {
            for (Output output : outputs) {
                agent.until(() -> publishedLines(output) >= sent.size());
            }
            agent.stop();
        }
        for (Output output : outputs) {
            List<String> lines = output.finishedLines();
            assertThat(lines.size()).as("lines").isEqualTo(sent.size());
            assertThat(new HashSet<>(lines).containsAll(sent))
                    .as("each line sent is there, whole")
                    .isTrue();
        }
    }

    private void feed(List<String> lines) throws Exception {
        sent.addAll(lines);
        feeder.feed(lines);
    }

    private static long publishedLines(Output output) throws IOException {
        long lines = 0;
        for (String name : output.names()) {
            lines += name.startsWith(".") || name.endsWith(".tmp")
                    ? 0
                    : output.text(name).lines().count();
        }
        return lines;
    }
}
