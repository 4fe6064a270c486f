package dev.millrace.plugins.embulk;

import java.io.Closeable;
import java.io.IOException;
import org.embulk.config.TaskReport;
import org.embulk.spi.Transactional;
import org.jspecify.annotations.Nullable;

/** What a plugin has opened for one task. Closing it aborts the task, unless that was committed. */
final class TaskHandle implements Closeable {
    private final HostedPlugin<?> plugin;
    private final Transactional task;
    private final AutoCloseable resource;
    private boolean committed;

    TaskHandle(HostedPlugin<?> plugin, Transactional task, AutoCloseable resource) {
        this.plugin = plugin;
        this.task = task;
        this.resource = resource;
    }

    @Nullable
    TaskReport commit() throws IOException {
        TaskReport report = plugin.call(task::commit);
        committed = true;
        return report;
    }

    @Override
    public void close() throws IOException {
        plugin.run(() -> {
            try (resource) {
                if (!committed) {
                    task.abort();
                }
            }
        });
    }
}
