package dev.millrace.cli;

import dev.millrace.api.Numbers;
import dev.millrace.bulk.Names;
import dev.millrace.bulk.run.Coordinator;
import dev.millrace.bulk.run.Counts;
import dev.millrace.bulk.run.Meter;
import dev.millrace.bulk.run.Outcome;
import dev.millrace.bulk.run.RunFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Runs a load. */
@Command(name = "run", description = "Loads the rows of an Embulk config, all or nothing.")
class RunCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec = CommandSpec.create();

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

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Write the outcome, the counts and the files to this file, as JSON.")
    Optional<Path> reportFile = Optional.empty();

    final Meter meter = new Meter();

    final Coordinator coordinator() {
        return new Coordinator(
                new RunFiles(
                        config, diff, next, resume, Path.of(System.getProperty("user.home"), ".millrace", "loads")),
                options::config,
                meter,
                options);
    }

    /** The report file is emptied first, so it must not be the config or a file that records what is loaded. */
    private void checkReportFile(Path report) {
        if (Stream.of(Optional.of(config), diff, resume, next)
                .flatMap(Optional::stream)
                .anyMatch(file -> Names.realPath(file).equals(Names.realPath(report)))) {
            throw new ParameterException(
                    spec.commandLine(),
                    "--report would overwrite " + report + ", which the run needs; name another file");
        }
    }

    @Override
    public Integer call() throws IOException {
        reportFile.ifPresent(this::checkReportFile);
        Optional<RunReport> report =
                reportFile.isEmpty() ? Optional.empty() : Optional.of(new RunReport(reportFile.get(), options));
        Outcome outcome;
        try (ProgressDisplay progress = new ProgressDisplay(meter, options::progress)) {
            outcome = coordinator().run();
        } catch (IOException | RuntimeException e) {
            Exception failure = options.withAllConfigErrors(e);
            explain(failure);
            report.ifPresent(file -> file.failed(failure, meter.counts()));
            return ExitStatus.of(e).code();
        }
        options.note(outcome.counts().toString());
        report.ifPresent(file -> file.succeeded(outcome));
        return ExitStatus.SUCCESS.code();
    }

    private void explain(Exception failure) {
        options.report(Millrace.describe(failure));
        LoggerFactory.getLogger(RunCommand.class).debug("The failure in full", failure);
        if (ExitStatus.of(failure) != ExitStatus.BAD_CONFIG) {
            Counts counts = meter.counts();
            options.report(String.format(
                    Locale.ENGLISH,
                    "The run failed after %s read and %,d rejected%s",
                    Numbers.count(counts.read(), "row", "was", "were"),
                    counts.rejected(),
                    resume.isPresent() ? ". The same command resumes it" : ""));
        }
    }

    /** Cleans up after a run that failed or was killed. */
    @Command(
            name = "cleanup",
            description = "Finishes or gives up an unfinished commit, and drops what a failed or killed run has left.")
    static final class Cleanup extends RunCommand {
        @Override
        public Integer call() throws IOException {
            coordinator().cleanUp();
            return 0;
        }
    }
}
