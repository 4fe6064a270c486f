package dev.millrace.bulk.input;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.GuessResult;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import dev.millrace.bulk.Shell;
import dev.millrace.records.Compressions;
import dev.millrace.records.guess.Guess;
import dev.millrace.records.guess.Sample;
import java.io.ByteArrayInputStream;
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
    /** A command is run only once for a guess, so its sample is held in memory. */
    private static final int SAMPLE = 16 << 20;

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
            byte[] sample = pipe(shell).readNBytes(SAMPLE);
            if (sample.length < SAMPLE) {
                shell.awaitSuccess();
            }
            return Guess.of(
                    options,
                    List.of(new Sample.File(NAME, () -> new ByteArrayInputStream(sample))),
                    sample.length < SAMPLE ? budget : SAMPLE / 2,
                    guessers);
        }
    }

    @Override
    public Plan plan(Purpose purpose) {
        Decoding decoding = Decoding.of(options);
        return new Plan() {
            @Override
            public Schema schema() {
                return decoding.parser().schema();
            }

            @Override
            public List<Data> tasks() {
                return List.of(Data.NONE);
            }

            @Override
            public Data committed(List<Data> reports) throws IOException {
                decoding.parser().committed();
                return Data.NONE;
            }

            @Override
            public Data read(Data task, PageConsumer consumer) throws IOException {
                try (Shell shell = start()) {
                    decoding.read(pipe(shell), NAME, consumer);
                    shell.awaitSuccess();
                }
                return Data.NONE;
            }
        };
    }
}
