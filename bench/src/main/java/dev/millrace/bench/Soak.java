package dev.millrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Deadline;
import dev.millrace.testkit.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Feeds a log that rotates through a file channel into files that roll, and prints what the agent holds each minute. */
final class Soak {
    private static final int LINES_PER_SECOND = 10_000;
    private static final int ROTATION_SECONDS = 20;

    private final Path home;
    private final Output output;
    private final LogLines tally = new LogLines();

    Soak(Path home) throws IOException {
        this.home = home;
        output = Output.local(home.resolve("out"));
    }

    void run(int minutes) throws IOException, InterruptedException {
        Path log = home.resolve("in.log");
        int seconds = minutes * 60;
        try (Run agent = Run.agent(
                Tool.MILLRACE,
                home,
                Flow.of("file", output.uri() + "/%H%M")
                        .tailing(log)
                        .source("idleTimeout = 30000")
                        .sink("hdfs.rollInterval = 10"))) {
            agent.untilStarted();
            System.out.println("minute  live heap MB  resident MB  threads  descriptors  state MB");
            for (int second = 1; second <= seconds; second++) {
                Deadline next = Deadline.in(Duration.ofSeconds(1));
                LogLines.append(log, (second - 1) * LINES_PER_SECOND, second * LINES_PER_SECOND);
                agent.until(next::hasPassed);
                if (second % ROTATION_SECONDS == 0) {
                    Files.move(log, home.resolve("in.log.1"), StandardCopyOption.REPLACE_EXISTING);
                    takeFinishedFiles();
                }
                if (second % 60 == 0) {
                    report(second / 60, agent);
                }
            }
            agent.until(() -> takeFinishedFiles() && tally.has(seconds * LINES_PER_SECOND));
            agent.stop();
        }
        takeFinishedFiles();
        tally.expect(seconds * LINES_PER_SECOND);
        System.out.printf(Locale.ROOT, "Each of %,d lines arrived once%n", seconds * LINES_PER_SECOND);
    }

    /** Counts and deletes them, and says whether there were any. */
    private boolean takeFinishedFiles() throws IOException {
        List<String> finished = output.names().stream()
                .filter(name -> !name.endsWith(".tmp") && !name.contains("/."))
                .toList();
        for (String name : finished) {
            tally.count(output, name);
            Files.delete(home.resolve("out").resolve(name));
        }
        return !finished.isEmpty();
    }

    private void report(int minute, Run agent) throws IOException {
        Process du = new ProcessBuilder("du", "-sm", home.resolve(".millrace").toString()).start();
        String state = new String(du.getInputStream().readAllBytes(), UTF_8).replaceFirst("(?s)\\s.*", "");
        try (Stream<Path> descriptors = Files.list(agent.proc("fd"))) {
            System.out.printf(
                    Locale.ROOT,
                    "%6d %13.1f %12d %8d %12d %9s%n",
                    minute,
                    agent.liveHeap() / 1048576.0,
                    agent.status("VmRSS") / 1024,
                    agent.status("Threads"),
                    descriptors.count(),
                    state);
        }
    }
}
