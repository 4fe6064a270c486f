package dev.millrace.bulk.input;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.GuessResult;
import dev.millrace.api.load.Input;
import dev.millrace.bulk.Shell;
import dev.millrace.records.Compressions;
import dev.millrace.records.guess.Guess;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** What a command prints, as one task. */
public record CommandInput(Settings options) implements Input {
    private enum Pipe {
        STDOUT,
        STDERR
    }

    private static final Setting<Pipe> PIPE = Setting.of("pipe", ValueType.oneOf(Pipe.class), "The stream to read.")
            .byDefault(Pipe.STDOUT);

    private static final String NAME = "the command's output";

    public static final ComponentType<Input> TYPE = new ComponentType<>(
            Input.class,
            List.of("command"),
            "Reads what a command prints. The run fails if the command does.",
            List.of(Shell.COMMAND, PIPE, Guess.PARSER, Compressions.DECODERS),
            CommandInput::new);

    private Shell start() throws IOException {
        return new Shell(
                options.get(Shell.COMMAND),
                options.get(PIPE) == Pipe.STDOUT
                        ? command -> command.redirectOutput(ProcessBuilder.Redirect.PIPE)
                        : command -> command.redirectError(ProcessBuilder.Redirect.PIPE));
    }

    private InputStream pipe(Shell shell) {
        return options.get(PIPE) == Pipe.STDOUT
                ? shell.process().getInputStream()
                : shell.process().getErrorStream();
    }

    @Override
    public GuessResult guess(long budget, List<String> guessers) throws IOException {
        try (Shell shell = start()) {
            return Pipes.guess(options, pipe(shell), NAME, shell::awaitSuccess, budget, guessers);
        }
    }

    @Override
    public Plan plan(Purpose purpose) {
        return Pipes.plan(options, Data.NONE, (decoding, consumer) -> {
            try (Shell shell = start()) {
                decoding.read(pipe(shell), NAME, consumer);
                shell.awaitSuccess();
            }
        });
    }
}
