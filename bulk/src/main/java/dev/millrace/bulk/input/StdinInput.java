package dev.millrace.bulk.input;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.GuessResult;
import dev.millrace.api.load.Input;
import dev.millrace.records.Compressions;
import dev.millrace.records.guess.Guess;
import dev.millrace.records.text.LimitedStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/** Standard input, as one task. */
public record StdinInput(Settings options) implements Input {
    public static final ComponentType<Input> TYPE = new ComponentType<>(
            Input.class,
            List.of("stdin"),
            "Reads [standard input](../../file-input.md#standard-input).",
            List.of(Guess.PARSER, Compressions.DECODERS, PathColumns.FILE_NAME, PathColumns.FILE_PATH),
            StdinInput::new);

    private static final String NAME = "stdin";

    @Override
    public GuessResult guess(long budget, List<String> guessers) throws IOException {
        return Pipes.guess(options, open(), NAME, () -> {}, budget, guessers);
    }

    @Override
    public Plan plan(Purpose purpose) {
        if (purpose == Purpose.INCREMENTAL_RUN) {
            options.warn(
                    Settings.TYPE, "-c cannot tell which rows of standard input are loaded already, so all are loaded");
        }
        // Each run gets other bytes, so a resumed one must not take its task for the one that is done.
        Data task = Data.NONE.with("run", UUID.randomUUID().toString());
        return Pipes.plan(options, task, (decoding, consumer) -> decoding.read(open(), NAME, consumer));
    }

    private InputStream open() throws IOException {
        Path link = Path.of("/proc/self/fd/0");
        if (Files.isSymbolicLink(link)
                && Files.readSymbolicLink(link).toString().matches("/dev/(pts/|tty).*")) {
            options.warn(
                    Settings.TYPE,
                    "standard input is the terminal; type the rows and end with Ctrl-D, or pipe them in");
        }
        return new LimitedStream(System.in, Long.MAX_VALUE);
    }
}
