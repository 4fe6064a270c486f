package dev.millrace.bulk.output;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.bulk.Shell;
import dev.millrace.records.Compressions;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;

/** Runs a command for each task, with the rows on its standard input. */
public record CommandOutput(Settings options, Encoding encoding) implements Output {
    public static final ComponentType<Output> TYPE = new ComponentType<>(
            Output.class,
            List.of("command"),
            "Runs a command for each task, at least once, with the rows on its standard input. `$INDEX` is the task and `$SEQID` is 0.",
            List.of(Shell.COMMAND, Encoding.FORMATTER, Compressions.ENCODERS),
            options -> new CommandOutput(options, Encoding.of(options)));

    @Override
    public Load begin(Job job) throws IOException {
        Formatter.Format format = encoding.formatter().bind(job.schema());
        return new Load() {
            @Override
            public Writer open(int task) throws IOException {
                Shell shell = new Shell(
                        options.get(Shell.COMMAND),
                        command -> command.redirectInput(ProcessBuilder.Redirect.PIPE)
                                .environment()
                                .putAll(Map.of("INDEX", Integer.toString(task), "SEQID", "0")));
                return new Piped(shell, format.open(shell.process().getOutputStream(), encoding.encoders()));
            }

            @Override
            public Data commit(List<Data> reports) throws IOException {
                format.committed();
                return Data.NONE;
            }

            @Override
            public void close() throws IOException {
                format.close();
            }
        };
    }

    private record Piped(Shell shell, PageWriter pages) implements Writer {
        @Override
        public Step encode(Page page) throws IOException {
            Step step = pages.encode(page);
            return () -> toCommand(step);
        }

        @Override
        public void finish() throws IOException {
            toCommand(pages::finish);
            toCommand(shell.process().getOutputStream()::close);
            shell.awaitSuccess();
        }

        private static void toCommand(Step step) throws IOException {
            try {
                step.write();
            } catch (IOException e) {
                throw new IOException("the command did not take all its rows", e);
            }
        }

        @Override
        public void close() {
            shell.close();
        }
    }
}
