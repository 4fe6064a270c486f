package dev.millrace.plugins.embulk;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.GuessResult;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import dev.millrace.bulk.input.Decoding;
import dev.millrace.records.guess.Guess;
import dev.millrace.records.guess.Sample;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.embulk.config.TaskReport;
import org.embulk.spi.FileInputPlugin;
import org.embulk.spi.TransactionalFileInput;
import org.jspecify.annotations.Nullable;

/** An input plugin that gives files, which the config's decoders and parser then read. */
record HostedFileInput(HostedPlugin<FileInputPlugin> hosted) implements Input {
    /** A guess reads the first file that is not empty only once, so its sample is held in memory. */
    private static final int SAMPLE = 16 << 20;

    @Override
    public Optional<String> lastStep() {
        return HostedPlan.LAST_STEP;
    }

    private static TaskTransaction begin(HostedPlugin<FileInputPlugin> plugin) throws IOException {
        return new TaskTransaction(
                plugin,
                open -> open.returned(plugin.instance().transaction(plugin.config(), open::await)),
                (ended, reports) -> plugin.instance().cleanup(ended.task(), ended.taskCount(), reports));
    }

    @Override
    public GuessResult guess(long budget, List<String> guessers) throws IOException {
        HostedPlugin<FileInputPlugin> plugin = hosted.forPurpose(Purpose.PREVIEW);
        try (TaskTransaction tasks = begin(plugin)) {
            for (int index = 0; index < tasks.transaction().taskCount(); index++) {
                try (OpenTask task = new OpenTask(plugin, tasks.transaction(), index)) {
                    while (task.files.nextFile()) {
                        byte[] sample = task.files.readNBytes(SAMPLE);
                        if (sample.length > 0) {
                            Sample.File file =
                                    new Sample.File(task.files.name(), () -> new ByteArrayInputStream(sample));
                            return Guess.of(
                                    plugin.options(),
                                    List.of(file),
                                    sample.length < SAMPLE ? budget : SAMPLE / 2,
                                    guessers);
                        }
                    }
                }
            }
        }
        throw new IOException(plugin.title() + " has no data to guess from");
    }

    @Override
    public Plan plan(Purpose purpose) throws IOException {
        HostedPlugin<FileInputPlugin> plugin = hosted.forPurpose(purpose);
        Decoding decoding = Decoding.of(plugin.options());
        return new HostedPlan(begin(plugin)) {
            @Override
            public Schema schema() {
                return decoding.parser().schema();
            }

            @Override
            @Nullable
            TaskReport run(Transaction transaction, int index, PageConsumer consumer) throws IOException {
                try (OpenTask task = new OpenTask(plugin, transaction, index)) {
                    while (task.files.nextFile()) {
                        decoding.read(task.files, task.files.name(), consumer);
                    }
                    return task.transaction.commit();
                }
            }

            @Override
            public Data committed(List<Data> reports) throws IOException {
                decoding.parser().committed();
                return super.committed(reports);
            }
        };
    }

    /** The files of one task. */
    private static final class OpenTask implements Closeable {
        final PluginFiles files;
        final TaskHandle transaction;

        OpenTask(HostedPlugin<FileInputPlugin> plugin, Transaction load, int index) throws IOException {
            TransactionalFileInput input = plugin.call(() -> plugin.instance().open(load.task(), index));
            files = new PluginFiles(plugin, input, new Callbacks());
            transaction = new TaskHandle(plugin, input, input);
        }

        @Override
        public void close() throws IOException {
            transaction.close();
        }
    }

    @Override
    public Optional<String> whyNotRemote(boolean sharesDisk) {
        return Optional.empty();
    }

    @Override
    public TaskReader attach(Purpose purpose, Data shared) throws IOException {
        return plan(purpose);
    }
}
