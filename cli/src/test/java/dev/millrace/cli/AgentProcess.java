package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.testkit.Components;
import dev.millrace.testkit.Watchdog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A real agent, started by the launcher with a folder as its home. Closing it is {@code kill -9}. */
final class AgentProcess implements AutoCloseable {
    static final Path SCRIPTS = Path.of("../scripts").toAbsolutePath().normalize();

    private final Process process;
    private final Path log;

    AgentProcess(Path home, Map<String, String> environment, List<String> command) throws IOException {
        log = Files.createTempFile(home, "agent", ".out");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().keySet().removeAll(List.of("HADOOP_CONF_DIR", "STATE_DIRECTORY"));
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("JAVA_OPTS", "-Duser.home=" + home + " -XX:TieredStopAtLevel=1");
        builder.environment().putAll(environment);
        process = Watchdog.start(builder);
    }

    static AgentProcess start(Path home, Conf conf, String... more) throws IOException {
        return millrace(
                home,
                Components.with(
                        List.of("agent", "--conf-file", conf.writeIn(home).toString(), "--name", "a1"), more));
    }

    static AgentProcess millrace(Path home, String... arguments) throws IOException {
        return new AgentProcess(
                home,
                Map.of(),
                List.of(Components.with(List.of(SCRIPTS.resolve("millrace").toString()), arguments)));
    }

    String printed() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for a condition while the agent runs. */
    void until(Callable<Boolean> condition) {
        try {
            await().atMost(Duration.ofSeconds(90))
                    .pollInterval(Duration.ofMillis(10))
                    .failFast(() -> !process.isAlive())
                    .until(condition);
        } catch (RuntimeException e) {
            throw new AssertionError("the agent printed:\n" + printed(), e);
        }
    }

    /** The same, for a state that lasts only a moment. */
    void spinUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            assertThat(process.isAlive()).as(this::printed).isTrue();
        }
    }

    void untilPrinted(String text) {
        until(() -> printed().contains(text));
    }

    void hangUp() throws IOException, InterruptedException {
        signal("HUP");
    }

    void signal(String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    void terminate() {
        process.destroy();
    }

    /** Sends SIGTERM, and expects a clean end within the promised time. */
    void stop() throws InterruptedException {
        terminate();
        assertThat(exitStatus()).as(printed()).isZero();
    }

    int awaitEnd() throws InterruptedException {
        return process.waitFor();
    }

    int exitStatus() throws InterruptedException {
        assertThat(process.waitFor(20, TimeUnit.SECONDS))
                .as("ended within 20 s")
                .isTrue();
        return process.exitValue();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
