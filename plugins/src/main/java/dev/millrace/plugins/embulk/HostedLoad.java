package dev.millrace.plugins.embulk;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import java.io.IOException;
import java.util.List;

/** A hosted output during one run. */
abstract class HostedLoad implements Output.Load {
    private final TaskTransaction tasks;

    HostedLoad(TaskTransaction tasks) {
        this.tasks = tasks;
    }

    /** Returns the writer of a task, which commits the plugin's task once its pages are finished. */
    final Output.Writer writer(int task, PageWriter pages, TaskHandle handle) {
        return new Output.Writer() {
            private Data report = Data.NONE;

            @Override
            public Step encode(Page page) throws IOException {
                return pages.encode(page);
            }

            @Override
            public void finish() throws IOException {
                pages.finish();
                report = tasks.succeeded(task, handle.commit());
            }

            @Override
            public Data report() {
                return report;
            }

            @Override
            public void close() throws IOException {
                handle.close();
            }
        };
    }

    /** No task can be resumed, because the failed run's plugin has cleaned up after it. */
    @Override
    public boolean holds(Data report) {
        return false;
    }

    @Override
    public Data commit(List<Data> reports) throws IOException {
        return tasks.commit(reports);
    }

    @Override
    public void close() throws IOException {
        tasks.close();
    }
}
