package dev.millrace.agent.state;

import dev.millrace.api.Batch;
import dev.millrace.api.Failures;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Appends the events that one component cannot deliver to its {@link DeadLetterFile}. Thread-safe. */
public final class DeadLetters {
    private static final Logger LOG = LoggerFactory.getLogger(DeadLetters.class);

    private final Path folder;
    private final String component;
    private final Clock clock;
    private @Nullable Path file;

    /** The component is named as in {@code source.r1}. */
    public DeadLetters(Path stateFolder, String component, Clock clock) {
        this.folder = DeadLetterFile.folder(stateFolder);
        this.component = component;
        this.clock = clock;
    }

    /** Appends events and syncs them. */
    public synchronized void add(Batch events, String reason) throws IOException {
        Map<String, String> fields =
                Map.of("time", clock.instant().toString(), "component", component, "reason", reason);
        Path previous = file;
        Path target = previous != null && Files.exists(previous) ? previous : nameNewFile();
        // A failure may leave a torn line, which would swallow the next letter. That letter then begins a new file.
        file = null;
        try (FileChannel channel = LocalFiles.openPrivate(target, StandardOpenOption.APPEND)) {
            long sizeBefore = channel.size();
            try {
                EventJson.write(Channels.newOutputStream(channel), events, new TreeMap<>(fields));
                channel.force(false);
            } catch (IOException e) {
                channel.truncate(sizeBefore);
                throw Failures.naming(target, e);
            }
        }
        if (!target.equals(previous)) {
            LocalFiles.syncFolder(folder);
            LOG.warn("{} cannot deliver an event: {}. This one and any more are kept in {}", component, reason, target);
        }
        file = target;
    }

    private Path nameNewFile() throws IOException {
        LocalFiles.createPrivateFolder(folder);
        return DeadLetterFile.named(folder, clock.millis(), component);
    }
}
