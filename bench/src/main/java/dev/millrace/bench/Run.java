package dev.millrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Deadline;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A process that is being measured. Closing it kills it. */
final class Run implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(20);
    private static final Pattern TAKEN = Pattern.compile("\"EventDrainAttemptCount\"\\W+(\\d+)");
    private static final Duration POLL = Duration.ofMillis(20);

    /** Something to wait for. */
    interface Condition {
        boolean holds() throws IOException;
    }

    private final long began;
    private final Process process;
    private final Path log;
    private Cost cost = new Cost(0, 0, 0);

    Run(Tool tool, Path home, String... arguments) throws IOException, InterruptedException {
        this(tool.command(home), Map.of(), home, arguments);
    }

    Run(List<String> program, Map<String, String> environment, Path home, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(program);
        command.addAll(List.of(arguments));
        log = home.resolve("printed");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().putAll(environment);
        began = System.nanoTime();
        process = builder.start();
    }

    static Run agent(Tool tool, Path home, Flow flow) throws IOException, InterruptedException {
        Files.writeString(home.resolve("agent.conf"), flow.toString());
        return tool == Tool.MILLRACE
                ? new Run(tool, home, "agent", "-f", "agent.conf", "-n", "a")
                : new Run(tool, home, "-f", "agent.conf", "-n", "a");
    }

    /** Waits, and gives the cost since the start. */
    Cost until(Condition condition) throws IOException {
        return until(condition, POLL);
    }

    Cost until(Condition condition, Duration poll) throws IOException {
        for (Deadline end = Deadline.in(PATIENCE); !condition.holds(); LockSupport.parkNanos(poll.toNanos())) {
            if (!process.isAlive() || end.hasPassed()) {
                throw failure();
            }
        }
        return cost();
    }

    /** Runs Millrace's agent until its sink has taken that many events, and stops it. The cost includes the stop. */
    static Cost untilTaken(Path home, Flow flow, long events) throws IOException, InterruptedException {
        Files.writeString(home.resolve("agent.conf"), flow.toString());
        int port = Scratch.port();
        try (Run agent = new Run(Tool.MILLRACE, home, "agent", "-f", "agent.conf", "-n", "a", "--monitor", "" + port)) {
            agent.untilStarted();
            agent.until(() -> taken(port) >= events, Duration.ofMillis(100));
            agent.process.destroy();
            return agent.untilEnd();
        }
    }

    private static long taken(int port) throws IOException {
        try (InputStream metrics = URI.create("http://" + Scratch.LOOPBACK + ":" + port + "/metrics")
                .toURL()
                .openStream()) {
            Matcher count = TAKEN.matcher(new String(metrics.readAllBytes(), UTF_8));
            return count.find() ? Long.parseLong(count.group(1)) : 0;
        } catch (ConnectException notListeningYet) {
            return 0;
        }
    }

    void untilStarted() throws IOException {
        until(this::hasStarted);
    }

    boolean hasStarted() throws IOException {
        return printed().contains("has started");
    }

    String printed() throws IOException {
        return new String(Files.readAllBytes(log), UTF_8);
    }

    boolean isAlive() {
        return process.isAlive();
    }

    /** Sends a signal, such as {@code STOP}. */
    void signal(String name) throws IOException, InterruptedException {
        new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                .start()
                .waitFor();
    }

    Cost untilEnd() throws IOException, InterruptedException {
        while (!process.waitFor(POLL.toMillis(), TimeUnit.MILLISECONDS)) {
            cost();
        }
        if (process.exitValue() != 0) {
            throw failure();
        }
        return cost();
    }

    /** Of a process that has ended, CPU and memory are those of the last look. */
    Cost cost() {
        cost = look(process.toHandle(), cost);
        return cost;
    }

    /** Returns the cost of the process's child so far, given what the last look has found. */
    Cost childCost(Cost before) {
        return process.children().findAny().map(child -> look(child, before)).orElse(before);
    }

    private Cost look(ProcessHandle at, Cost before) {
        return new Cost(
                (System.nanoTime() - began) / 1e9,
                at.info().totalCpuDuration().map(time -> time.toNanos() / 1e9).orElse(before.cpu()),
                Math.max(before.megabytes(), status(at, "VmHWM") / 1024.0));
    }

    /** A number from the kernel's status of the process, or 0 if it has ended. */
    long status(String key) {
        return status(process.toHandle(), key);
    }

    private static long status(ProcessHandle of, String key) {
        try {
            return Files.readAllLines(Path.of("/proc", Long.toString(of.pid()), "status")).stream()
                    .filter(line -> line.startsWith(key + ":"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        } catch (IOException ended) {
            return 0;
        }
    }

    Path proc(String name) {
        return Path.of("/proc", Long.toString(process.pid()), name);
    }

    /** The bytes in the heap after a full collection. */
    long liveHeap() throws IOException {
        Process jcmd = new ProcessBuilder(Tool.jdk("jcmd"), Long.toString(process.pid()), "GC.class_histogram").start();
        return Long.parseLong(
                new String(jcmd.getInputStream().readAllBytes(), UTF_8).strip().replaceFirst("(?s).* ", ""));
    }

    /** Sends SIGTERM, and returns whether the process ended with status 0. */
    boolean stop() throws InterruptedException {
        process.destroy();
        return process.waitFor(1, TimeUnit.MINUTES) && process.exitValue() == 0;
    }

    private IOException failure() throws IOException {
        String printed = printed();
        return new IOException(
                "the run did not finish. It printed:\n" + printed.substring(Math.max(0, printed.length() - 2000)));
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
