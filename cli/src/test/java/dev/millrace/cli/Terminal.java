package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** One bash that keeps its folder, variables and jobs from one command to the next. Closing it kills those jobs. */
final class Terminal implements AutoCloseable {
    /** @param status 0, or the exit status of the last command that failed */
    record Result(int status, String printed) {}

    private final Path scratch;
    private final Process bash;
    private final Writer keyboard;

    Terminal(Path folder, Path scratch, Map<String, String> environment) throws IOException {
        this.scratch = scratch;
        ProcessBuilder builder = new ProcessBuilder("bash")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD);
        builder.environment().clear();
        builder.environment().putAll(environment);
        bash = builder.start();
        keyboard = bash.outputWriter(UTF_8);
        keyboard.write("set -o pipefail; trap 'failure=$?' ERR\n");
    }

    Result run(String commands) throws IOException {
        Path step = Files.createTempDirectory(scratch, "step");
        Files.writeString(step.resolve("commands"), commands);
        Path status = Files.createFile(step.resolve("status"));
        keyboard.write("failure=0; source '%1$s/commands' </dev/null &>'%1$s/printed'; echo $failure >'%1$s/status'\n"
                .formatted(step));
        keyboard.flush();
        await(commands)
                .atMost(Duration.ofSeconds(90))
                .pollInterval(Duration.ofMillis(20))
                .until(() -> Files.size(status) > 0);
        return new Result(
                Integer.parseInt(Files.readString(status).strip()), Files.readString(step.resolve("printed")));
    }

    @Override
    public void close() {
        List<ProcessHandle> jobs = bash.descendants().toList();
        jobs.forEach(ProcessHandle::destroyForcibly);
        // Bash collects its jobs before it ends, so that none is still writing when its folder is deleted.
        try (Writer last = keyboard) {
            last.write("wait\n");
        } catch (IOException ended) {
            bash.destroyForcibly();
        }
        bash.onExit().join();
    }
}
