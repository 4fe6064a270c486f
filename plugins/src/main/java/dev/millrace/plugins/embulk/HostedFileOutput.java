package dev.millrace.plugins.embulk;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.bulk.output.Encoding;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.util.List;
import java.util.Optional;
import org.embulk.spi.FileOutputPlugin;
import org.embulk.spi.TransactionalFileOutput;

/** An output plugin that takes files, one for each task, which the config's formatter and encoders write. */
record HostedFileOutput(HostedPlugin<FileOutputPlugin> plugin, Encoding encoding) implements Output {
    @Override
    public boolean storesExactTypes() {
        return encoding.formatter().writesTables();
    }

    @Override
    public Load begin(Job job) throws IOException {
        FileOutputPlugin output = plugin.instance();
        Formatter.Format format = encoding.formatter().bind(job.schema());
        TaskTransaction tasks = new TaskTransaction(
                plugin,
                open -> open.returned(output.transaction(plugin.config(), job.tasks(), open::await)),
                (ended, reports) -> output.cleanup(ended.task(), job.tasks(), reports));
        return new HostedLoad(tasks) {
            @Override
            public Writer open(int task) throws IOException {
                TransactionalFileOutput file =
                        plugin.call(() -> output.open(tasks.transaction().task(), task));
                TaskHandle handle = new TaskHandle(plugin, file, file);
                try {
                    return writer(task, pagesInto(PluginFile.begin(plugin, file), format), handle);
                } catch (IOException | RuntimeException e) {
                    try (handle) {
                        throw e;
                    }
                }
            }

            @Override
            public Data commit(List<Data> reports) throws IOException {
                format.committed();
                return super.commit(reports);
            }

            @Override
            public void close() throws IOException {
                try (format) {
                    super.close();
                }
            }
        };
    }

    private PageWriter pagesInto(OutputStream file, Formatter.Format format) throws IOException {
        PageWriter pages = format.open(file, encoding.encoders());
        return new PageWriter() {
            @Override
            public Step encode(Page page) throws IOException {
                return pages.encode(page);
            }

            @Override
            public void finish() throws IOException {
                pages.finish();
                file.close();
            }
        };
    }

    @Override
    public Optional<String> whyNotRemote(boolean sharesDisk) {
        return Optional.empty();
    }

    @Override
    public Load attach(Job job, Data shared) throws IOException {
        return begin(job);
    }
}
