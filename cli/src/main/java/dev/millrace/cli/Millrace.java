package dev.millrace.cli;

import dev.millrace.api.Failures;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point. */
@Command(
        name = "millrace",
        description = "Moves logs and Kafka topics into files and HDFS, exactly once.",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Millrace.Version.class,
        subcommands = {
            AgentCommand.class,
            ChannelCommand.class,
            DeadLettersCommand.class,
            Millrace.Version.class,
            CommandLine.HelpCommand.class
        })
public final class Millrace {
    private Millrace() {}

    public static void main(String[] arguments) {
        Logging.configure();
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Millrace())
                .setPosixClusteredShortOptionsAllowed(false)
                .setOverwrittenOptionsAllowed(true)
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    command.getErr().println("millrace: " + Failures.describe(failure));
                    LoggerFactory.getLogger(Millrace.class).debug("The failure in full", failure);
                    return 1;
                });
    }

    @Command(name = "version", description = "Prints the version.")
    static final class Version implements CommandLine.IVersionProvider, Runnable {
        @Override
        public String[] getVersion() {
            return new String[] {"Millrace " + Millrace.class.getPackage().getImplementationVersion()};
        }

        @Override
        public void run() {
            System.out.println(getVersion()[0]);
        }
    }
}
