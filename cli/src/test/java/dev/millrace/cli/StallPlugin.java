package dev.millrace.cli;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import dev.millrace.api.config.Setting;
import dev.millrace.api.load.Filter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** A user's filter, which stalls one attempt for ever: the first to see its third page. It writes its process id to a file. */
public final class StallPlugin implements Plugin {
    private final AtomicInteger pages = new AtomicInteger();

    @Override
    public List<ComponentType<?>> types() {
        return List.of(new ComponentType<>(
                Filter.class,
                List.of("stall"),
                "",
                List.of(Setting.ANY),
                options -> schema -> new Filter.Stateless(schema, page -> {
                    if (pages.incrementAndGet() == 3) {
                        stallOnce(Path.of(options.text("file")));
                    }
                    return page;
                })));
    }

    private static void stallOnce(Path file) {
        try {
            Files.createSymbolicLink(
                    file, Path.of(Long.toString(ProcessHandle.current().pid())));
            new CountDownLatch(1).await();
        } catch (IOException | InterruptedException stalledAlready) {
            // Only one attempt stalls, and Spark may interrupt it.
        }
    }
}
