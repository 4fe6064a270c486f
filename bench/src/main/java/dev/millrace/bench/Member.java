package dev.millrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.testkit.Components;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/** One place in a consumer group, and the agent that fills it at present. Only one thread at a time may use it. */
final class Member {
    static final Duration SESSION = Duration.ofSeconds(3);

    // What the source logs when a takeover begins, and what a sink logs when it has finished one or was fenced.
    private static final String TAKEOVER = " takes over ";
    private static final String TAKEN_OVER = " has taken over";
    private static final String FENCED = " starts over";

    /** What the agents' logs and counters show of the faults. */
    record Evidence(long takeovers, long fences, long skipped, int badExits) {
        static final Evidence NONE = new Evidence(0, 0, 0, 0);

        Evidence plus(Evidence other) {
            return new Evidence(
                    takeovers + other.takeovers,
                    fences + other.fences,
                    skipped + other.skipped,
                    badExits + other.badExits);
        }
    }

    final String name;
    private final Path scratch;
    private final Path log;
    private final Flow flow;
    private final int sinks;
    private final List<String> javaOptions;
    private Path home;
    private int port;
    private Run agent;
    private boolean ended;
    private Evidence evidence = Evidence.NONE;

    Member(String name, Path scratch, Path logs, Flow flow, int sinks, List<String> javaOptions)
            throws IOException, InterruptedException {
        this.sinks = sinks;
        this.javaOptions = javaOptions;
        this.name = name;
        this.scratch = scratch;
        this.flow = flow;
        log = logs.resolve(name + ".log");
        home = Files.createTempDirectory(scratch, name);
        agent = launch();
    }

    private Run launch() throws IOException, InterruptedException {
        port = Scratch.port();
        Files.writeString(home.resolve("agent.conf"), flow.toString());
        // The agents live for seconds, so the optimizing compiler would only take the cores from them.
        return new Run(
                Tool.MILLRACE,
                home,
                Components.with(
                        javaOptions, "-XX:TieredStopAtLevel=1", "agent", "-f", "agent.conf", "--monitor", "" + port));
    }

    /** Starts an agent on the state that the last one left. */
    void start() throws IOException, InterruptedException {
        agent = launch();
        ended = false;
    }

    void loseDisk() throws IOException {
        Scratch.delete(home);
        home = Files.createTempDirectory(scratch, name);
    }

    /** Whether the agent has started. One that has ended by itself is counted, and started again. */
    boolean isUp() throws IOException, InterruptedException {
        if (!agent.isAlive()) {
            ended(0, false);
            start();
        }
        return agent.hasStarted();
    }

    void awaitStart() throws IOException {
        agent.untilStarted();
    }

    /** Whether the agent has read events that it has not delivered yet. */
    boolean holdsEvents() {
        return sum("ChannelSize") > 0;
    }

    /** Whether a sink has yet to finish a takeover that the source has begun. */
    boolean isTakingOver() throws IOException {
        String printed = agent.printed();
        int began = printed.lastIndexOf(TAKEOVER);
        return began >= 0 && count(printed.substring(began), TAKEN_OVER) < sinks;
    }

    private static long count(String printed, String words) {
        return printed.lines().filter(line -> line.contains(words)).count();
    }

    void kill() throws IOException {
        long skipped = sum("EventSkipCount");
        agent.close();
        ended(skipped, true);
    }

    void terminate() throws IOException, InterruptedException {
        long skipped = sum("EventSkipCount");
        boolean clean = agent.stop();
        agent.close();
        ended(skipped, clean);
    }

    void freeze(Duration time) throws IOException, InterruptedException {
        agent.signal("STOP");
        Thread.sleep(time.toMillis());
        agent.signal("CONT");
    }

    private void ended(long skipped, boolean asExpected) throws IOException {
        if (!ended) {
            ended = true;
            String printed = agent.printed();
            evidence = evidence.plus(
                    new Evidence(count(printed, TAKEOVER), count(printed, FENCED), skipped, asExpected ? 0 : 1));
            Files.writeString(
                    log,
                    printed + (asExpected ? "--- ended\n" : "--- ended badly\n"),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND);
        }
    }

    /** Covers the agents that have ended. */
    Evidence evidence() {
        return evidence;
    }

    /** The sum of a metric over all components, or 0 if the agent does not answer. */
    private long sum(String metric) {
        try {
            URLConnection connection = URI.create("http://" + Scratch.LOOPBACK + ":" + port + "/metrics")
                    .toURL()
                    .openConnection();
            connection.setReadTimeout(1000);
            try (InputStream in = connection.getInputStream()) {
                return Pattern.compile('"' + metric + "\":\\s*\"?(\\d+)")
                        .matcher(new String(in.readAllBytes(), UTF_8))
                        .results()
                        .mapToLong(found -> Long.parseLong(found.group(1)))
                        .sum();
            }
        } catch (IOException e) {
            return 0;
        }
    }
}
