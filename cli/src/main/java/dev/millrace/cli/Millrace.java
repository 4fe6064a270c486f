package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Failures;
import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Secrets;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;

/** The entry point. */
@Command(
        name = "millrace",
        description = "Moves logs, Kafka topics and tables, exactly once.",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Millrace.Version.class)
public final class Millrace {
    /** The exit status that Embulk gives for a wrong command line. */
    private static final int BAD_USAGE = 255;

    private static final List<Class<?>> COMMANDS = List.of(
            AgentCommand.class,
            CheckCommand.class,
            AuditCommand.class,
            ReloadCommand.class,
            TopCommand.class,
            TapCommand.class,
            ChannelCommand.class,
            DeadLettersCommand.class,
            AvroClientCommand.class,
            ExampleCommand.class,
            GuessCommand.class,
            PreviewCommand.class,
            RunCommand.class,
            RunCommand.Cleanup.class,
            NewCommand.class,
            InstallCommand.class,
            RubyCommands.Gem.class,
            RubyCommands.Bundle.class,
            RubyCommands.MakeBundle.class,
            PrepareCommand.class,
            Millrace.Version.class,
            picocli.AutoComplete.GenerateCompletion.class,
            CommandLine.HelpCommand.class);

    private Millrace() {}

    public static void main(String[] arguments) {
        if (arguments.length > 0 && List.of("agent", "node").contains(arguments[0])) {
            Lifetime.catchHangUp();
        }
        Logging.configure();
        System.setOut(new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8));
        System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
        System.exit(run(arguments));
    }

    /** Embulk takes its common options before the command too, so this moves them behind it. */
    private static String[] commandFirst(String[] given) {
        int command = 0;
        while (command < given.length && given[command].matches("-[XlLIb].*|--(log|load|bundle).*")) {
            command += given[command].matches("-.|--[a-z-]+") ? 2 : 1;
        }
        String[] arguments = given.clone();
        if (command < given.length) {
            Collections.rotate(Arrays.asList(arguments).subList(0, command + 1), 1);
        }
        // Embulk also takes -XKEY=VALUE as one word.
        return Stream.of(arguments)
                .flatMap(word -> word.matches("-X[^=]+=.*") ? Stream.of("-X", word.substring(2)) : Stream.of(word))
                .toArray(String[]::new);
    }

    static int run(String... given) {
        String[] arguments = commandFirst(given);
        // Reading the options of every command would take a good part of a start.
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> arguments.length > 0
                        && command != CommandLine.HelpCommand.class
                        && command != picocli.AutoComplete.GenerateCompletion.class
                        && command.getAnnotation(Command.class).name().equals(arguments[0]))
                .toList();
        if (named.contains(AgentCommand.class)) {
            Logging.startEarly();
        }
        return commandLine(named.isEmpty() ? COMMANDS : named).execute(arguments);
    }

    private static CommandLine commandLine(List<Class<?>> commands) {
        CommandLine line = new CommandLine(new Millrace());
        commands.forEach(line::addSubcommand);
        return line.setPosixClusteredShortOptionsAllowed(false)
                .setOverwrittenOptionsAllowed(true)
                .setExpandAtFiles(false)
                .setExitCodeExceptionMapper(
                        failure -> failure instanceof CommandLine.ParameterException ? BAD_USAGE : 1)
                .setExecutionExceptionHandler((failure, command, parsed) -> fail(failure, command));
    }

    /** Prints a failure and returns the exit status. Only the loader's commands tell kinds of failure apart. */
    private static int fail(Exception failure, CommandLine command) {
        LoggerFactory.getLogger(Millrace.class).debug("The failure in full", failure);
        for (CommandSpec mixin : command.getCommandSpec().mixins().values()) {
            if (mixin.userObject() instanceof LoaderOptions loader) {
                command.getErr().println(describe(loader.withAllConfigErrors(failure)));
                return ExitStatus.of(failure).code();
            }
        }
        command.getErr().println(describe(failure));
        return ExitStatus.FAILURE.code();
    }

    /** Returns the line to print. An error in a config begins with its file and line, as a compiler's does. */
    static String describe(Exception failure) {
        return (ExitStatus.of(failure) == ExitStatus.BAD_CONFIG ? "" : "millrace: ") + reason(failure);
    }

    /** Messages are redacted, since a library may quote a URL. Those about a config or a row are ours, and hold no secret. */
    static String reason(Exception failure) {
        ExitStatus status = ExitStatus.of(failure);
        String text =
                failure instanceof ConfigException ? String.valueOf(failure.getMessage()) : Failures.describe(failure);
        return status == ExitStatus.BAD_CONFIG || status == ExitStatus.BAD_DATA ? text : Secrets.redact(text);
    }

    @Command(name = "version", aliases = "-version", description = "Prints the version.")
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
