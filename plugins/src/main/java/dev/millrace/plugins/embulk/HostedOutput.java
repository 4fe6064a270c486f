package dev.millrace.plugins.embulk;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import java.io.IOException;
import java.io.Writer;
import java.util.Optional;
import org.embulk.spi.OutputPlugin;
import org.embulk.spi.PageImpl;
import org.embulk.spi.TransactionalPageOutput;

/** An output plugin that takes rows. */
record HostedOutput(HostedPlugin<OutputPlugin> plugin) implements Output {
    @Override
    public Load begin(Job job) throws IOException {
        OutputPlugin output = plugin.instance();
        org.embulk.spi.Schema columns = Schemas.toEmbulk(job.schema());
        TaskTransaction tasks = new TaskTransaction(
                plugin,
                open -> open.returned(output.transaction(plugin.config(), columns, job.tasks(), open::await)),
                (ended, reports) -> output.cleanup(ended.task(), columns, job.tasks(), reports));
        return new HostedLoad(tasks) {
            @Override
            public Writer open(int task) throws IOException {
                TransactionalPageOutput rows =
                        plugin.call(() -> output.open(tasks.transaction().task(), columns, task));
                PageWriter pages = new PageWriter() {
                    @Override
                    public Step encode(Page page) {
                        return () -> plugin.run(() -> rows.add(new PageImpl(page)));
                    }

                    @Override
                    public void finish() throws IOException {
                        plugin.run(rows::finish);
                    }
                };
                return writer(task, pages, new TaskHandle(plugin, rows, rows));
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
