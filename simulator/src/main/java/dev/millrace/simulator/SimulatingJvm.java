package dev.millrace.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.kafka.consumer.SimulatedGroupSource;
import dev.millrace.simulator.machine.Machine;
import dev.millrace.simulator.machine.SimulatedProvider;
import dev.millrace.simulator.machine.Trace;
import dev.millrace.storage.LocalFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** A JVM that runs seeds one after another. It is a process of its own, since it replaces the default file system. */
final class SimulatingJvm {
    private SimulatingJvm() {}

    /**
     * Starts a JVM for the seeds {@code first}, {@code first + step} and so on below {@code end}, and waits for it.
     *
     * @param fence false to keep heirs from fencing, which shows that the checks can fail
     * @param listener gets each outcome, and says whether to go on
     */
    static void run(long first, long end, int step, boolean trace, boolean fence, Predicate<Outcome> listener)
            throws IOException, InterruptedException {
        // Snappy unpacks its native library onto the real disk, under a name that the seed makes the same in every JVM.
        Path libraries = Files.createTempDirectory("millrace-simulator-");
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Djava.nio.file.spi.DefaultFileSystemProvider=" + SimulatedProvider.class.getName(),
                        "-Dslf4j.provider=" + AgentLog.class.getName(),
                        "-Dslf4j.internal.verbosity=WARN",
                        "-Djava.io.tmpdir=" + Machine.TEMP,
                        "-Dorg.xerial.snappy.tempdir=" + libraries,
                        "-Duser.timezone=UTC",
                        "-D" + SimulatedGroupSource.NO_FENCE + "=" + !fence,
                        "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
                        "-Xms512m",
                        "-Xmx512m", // The agent derives its memory budget from this.
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-ea",
                        "-cp",
                        System.getProperty("java.class.path"),
                        SimulatingJvm.class.getName(),
                        Long.toString(first),
                        Long.toString(end),
                        Integer.toString(step),
                        Boolean.toString(trace))
                .redirectErrorStream(true)
                .start();
        try (BufferedReader output = jvm.inputReader(UTF_8)) {
            for (String line; (line = output.readLine()) != null; ) {
                if (!line.startsWith(Outcome.MARK)) {
                    System.out.println(line);
                } else if (!listener.test(Outcome.parse(line))) {
                    return;
                }
            }
            if (jvm.waitFor() != 0) {
                throw new IOException("the simulating JVM ended with the status " + jvm.exitValue());
            }
        } finally {
            jvm.destroyForcibly().waitFor();
            for (Path library : LocalFiles.list(libraries)) {
                Files.delete(library);
            }
            Files.delete(libraries);
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException, InterruptedException {
        Entropy.tame();
        boolean traced = Boolean.parseBoolean(args[3]);
        // An error on the output means that the parent has gone.
        for (long seed = Long.parseLong(args[0]);
                seed < Long.parseLong(args[1]) && !System.out.checkError();
                seed += Integer.parseInt(args[2])) {
            Trace trace = new Trace(traced ? System.out::println : null);
            Optional<Throwable> failure = Simulation.run(seed, trace);
            if (traced) {
                failure.ifPresent(cause -> cause.printStackTrace(System.out));
            }
            String summary = failure.map(
                            cause -> cause instanceof AssertionError ? cause.getMessage() : cause.toString())
                    .flatMap(text -> text.lines().findFirst())
                    .orElse(failure.isPresent() ? "an assertion failed" : "");
            System.out.println(new Outcome(seed, trace.digest(), List.copyOf(trace.provoked()), summary).toLine());
        }
    }
}
