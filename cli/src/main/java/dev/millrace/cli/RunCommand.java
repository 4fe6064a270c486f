package dev.millrace.cli;

import dev.millrace.api.Failures;
import dev.millrace.bulk.run.Meter;
import dev.millrace.bulk.run.RunFiles;
import dev.millrace.bulk.run.Transaction;
import dev.millrace.records.BadValue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs a load. */
@Command(name = "run", description = "Loads the rows of an Embulk config, all or nothing.")
class RunCommand implements Callable<Integer> {
    @Mixin
    LoaderOptions options = new LoaderOptions();

    @Parameters(paramLabel = "CONFIG", description = "A .yml or .yml.liquid file.")
    Path config = Path.of("");

    @Option(
            names = {"-c", "--config-diff"},
            paramLabel = "DIFF",
            description = "Load only what earlier runs with this file have not.")
    Optional<Path> diff = Optional.empty();

    @Option(
            names = {"-r", "--resume-state"},
            paramLabel = "STATE",
            description = "Keep the finished tasks of a failed run in this file, and go on from there.")
    Optional<Path> resume = Optional.empty();

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "The old form of -c: write the config for the next run.")
    Optional<Path> next = Optional.empty();

    final Meter meter = new Meter();

    final Transaction transaction() {
        return new Transaction(
                new RunFiles(
                        config, diff, next, resume, Path.of(System.getProperty("user.home"), ".millrace", "loads")),
                options::config,
                meter,
                options::note);
    }

    @Override
    public Integer call() throws IOException {
        try (ProgressDisplay bar = new ProgressDisplay(meter, options::progress)) {
            transaction().run();
        } catch (IOException | BadValue e) {
            options.report("millrace: " + Failures.describe(e));
            LoggerFactory.getLogger(RunCommand.class).debug("The failure in full", e);
            options.report("The run failed after " + meter.counts()
                    + (resume.isPresent() ? ". The same command resumes it" : ""));
            return 1;
        }
        options.note(meter.counts().toString());
        return 0;
    }

    /** Drops a failed run. */
    @Command(name = "cleanup", description = "Drops what a failed run with -r has left.")
    static final class Cleanup extends RunCommand {
        @Override
        public Integer call() throws IOException {
            transaction().cleanUp();
            return 0;
        }
    }
}
