package dev.millrace.bench;

import dev.millrace.api.Deadline;
import dev.millrace.testkit.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Measures an agent whose log is quiet. */
final class Idle {
    private static final Duration SETTLING = Duration.ofSeconds(20);
    private static final Duration QUIET = Duration.ofSeconds(30);
    private static final int LINES = 10;

    private Idle() {}

    static void run(Path scratch) throws IOException, InterruptedException {
        for (String channel : List.of("memory", "file")) {
            Path home = Files.createTempDirectory(scratch, "run");
            Path log = LogLines.append(home.resolve("in.log"), 0, 1);
            Output output = Output.local(home.resolve("out"));
            try (Run agent = Run.agent(
                    Tool.MILLRACE, home, Flow.of(channel, output.uri()).tailing(log))) {
                Cost before = agent.until(Deadline.in(SETTLING)::hasPassed);
                Cost after = agent.until(Deadline.in(QUIET)::hasPassed);
                double slowest = 0;
                for (int line = 1; line <= LINES; line++) {
                    int lines = line + 1;
                    double appended = agent.until(Deadline.in(Duration.ofMillis(1000 + 37L * line))::hasPassed)
                            .wall();
                    LogLines.append(log, line, lines);
                    slowest = Math.max(
                            slowest,
                            agent.until(() -> LogLines.haveArrived(output, lines))
                                            .wall()
                                    - appended);
                }
                agent.stop();
                LogLines.check(output, LINES + 1);
                System.out.printf(
                        Locale.ROOT,
                        "%-6s channel: %.0f MB, %.1f%% of a core, the slowest of %d lines readable after %.2f s%n",
                        channel,
                        after.megabytes(),
                        100 * (after.cpu() - before.cpu()) / (after.wall() - before.wall()),
                        LINES,
                        slowest);
            }
        }
    }
}
