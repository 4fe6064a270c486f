package dev.millrace.testkit;

import dev.millrace.api.Batch;
import dev.millrace.api.channel.ChannelContext;
import dev.millrace.api.channel.Taker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The context of a channel in a folder. */
public final class ChannelHarness extends TestContext implements ChannelContext {
    private final Path folder;

    public ChannelHarness(Path folder) {
        this.folder = folder;
    }

    @Override
    public Path folder() {
        return folder;
    }

    @Override
    public long memoryShare() {
        return 64 << 20;
    }

    /** Takes whatever is there now. */
    public static List<String> takeAll(Taker taker) throws IOException, InterruptedException {
        List<String> bodies = new ArrayList<>();
        for (Batch batch; (batch = taker.take(1000, Duration.ZERO)) != null; ) {
            bodies.addAll(Events.bodies(batch));
        }
        return bodies;
    }

    /** Copies a folder as it is at this moment, which is what a killed process would leave. */
    public static Path snapshot(Path from, Path to) throws IOException {
        try (Stream<Path> tree = Files.walk(from)) {
            for (Path path : tree.toList()) {
                Files.copy(path, to.resolve(from.relativize(path)));
            }
        }
        return to;
    }
}
