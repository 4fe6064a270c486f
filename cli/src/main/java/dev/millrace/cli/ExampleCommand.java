package dev.millrace.cli;

import dev.millrace.bulk.Example;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Writes something to try the loader on. */
@Command(name = "example", description = "Writes a seed and a CSV file to try the loader on.")
final class ExampleCommand implements Callable<Integer> {
    @Parameters(arity = "0..1", paramLabel = "DIR", description = "By default embulk-example.")
    Path folder = Path.of("embulk-example");

    @Override
    public Integer call() throws IOException {
        System.err.printf(
                "Now try:%n  millrace guess %s -o config.yml%n  millrace preview config.yml%n  millrace run config.yml -c diff.yml%n",
                Example.writeIn(folder));
        return 0;
    }
}
