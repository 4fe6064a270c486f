package dev.millrace.cli;

import java.util.List;
import org.embulk.config.ConfigDiff;
import org.embulk.config.ConfigSource;
import org.embulk.config.TaskReport;
import org.embulk.config.TaskSource;
import org.embulk.spi.Exec;
import org.embulk.spi.InputPlugin;
import org.embulk.spi.PageBuilder;
import org.embulk.spi.PageOutput;
import org.embulk.spi.Schema;
import org.embulk.spi.type.Types;

/** An input plugin for Embulk. Each of its two tasks gives the next numbers, and options make it misbehave. */
@SuppressWarnings("deprecation") // The newer factories are in a library that this plugin does without.
public final class CountingPlugin implements InputPlugin {
    @Override
    public ConfigDiff transaction(ConfigSource config, Control control) {
        if (config.has("password")) {
            throw new IllegalStateException("cannot log in with " + config.get(String.class, "password"));
        }
        Schema schema =
                Schema.builder().add("n", Types.LONG).add("text", Types.STRING).build();
        List<TaskReport> reports = control.run(Exec.newTaskSource().setAll(config), schema, 2);
        if (config.has("halt")) {
            Runtime.getRuntime().halt(9);
        }
        return Exec.newConfigDiff().set("last", reports.get(1).get(long.class, "last"));
    }

    @Override
    public TaskReport run(TaskSource task, Schema schema, int index, PageOutput output) {
        int rows = task.get(int.class, "rows", 2);
        long next = task.get(long.class, "last", 0L) + (long) index * rows;
        try (PageBuilder pages = Exec.getPageBuilder(Exec.getBufferAllocator(), schema, output)) {
            for (int row = 0; row < rows; row++) {
                pages.setLong(0, ++next);
                pages.setString(1, Exec.isPreview() ? "preview" : "run");
                pages.addRecord();
            }
            pages.finish();
        } catch (RuntimeException swallowed) {
            System.err.println("the plugin carries on");
        }
        return Exec.newTaskReport().set("last", next);
    }

    @Override
    public void cleanup(TaskSource task, Schema schema, int taskCount, List<TaskReport> reports) {
        System.err.println("cleanup after " + reports.size() + " tasks");
    }

    @Override
    public ConfigDiff guess(ConfigSource config) {
        return Exec.newConfigDiff().set("rows", 7);
    }

    @Override
    public ConfigDiff resume(TaskSource task, Schema schema, int taskCount, Control control) {
        throw new UnsupportedOperationException();
    }
}
