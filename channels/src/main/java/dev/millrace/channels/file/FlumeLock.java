package dev.millrace.channels.file;

import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import dev.millrace.api.channel.FlumeBacklog;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * Tells whether Flume is running on a data folder.
 *
 * <p>Flume's lock cannot be tested. Flume locks {@code in_use.lock}, and then opens and closes that file a second time, which
 * makes the operating system drop the lock. It does keep the file open, and deletes it at a clean stop. So if the file exists, it
 * is looked for among the open files of all processes. Those of other users and containers may be hidden, so the logs must also
 * have stopped changing.
 */
final class FlumeLock {
    private static final String NAME = "in_use.lock";

    /** A failing sink is retried at least every 5 seconds, and each attempt writes to a log. */
    private static final Duration QUIET = Duration.ofSeconds(6);

    private FlumeLock() {}

    /** Waits for a few seconds if Flume has only just been killed. */
    static boolean isHeld(Path dataDir, List<FlumeBacklog.Log> logs) throws IOException {
        Path lock = dataDir.resolve(NAME);
        return Files.exists(lock) && (isOpen(lock) || areChanging(logs));
    }

    private static boolean isOpen(Path lock) {
        return entries(new File("/proc"))
                .filter(process -> process.getName().matches("\\d+"))
                .flatMap(process -> entries(new File(process, "fd")))
                .anyMatch(descriptor -> refersTo(descriptor.toPath(), lock));
    }

    /** A folder that is gone or hidden has no entries. */
    private static Stream<File> entries(File folder) {
        return Stream.ofNullable(folder.listFiles()).flatMap(Stream::of);
    }

    private static boolean refersTo(Path descriptor, Path lock) {
        try {
            return Files.readSymbolicLink(descriptor).endsWith(NAME) && Files.isSameFile(descriptor, lock);
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }

    private static boolean areChanging(List<FlumeBacklog.Log> logs) throws IOException {
        Instant last = lastChange(logs);
        Duration left = QUIET.minus(Duration.between(last, Instant.now()));
        Deadline quiet = Deadline.in(Collections.min(List.of(left, QUIET)));
        while (!quiet.hasPassed()) {
            Scheduler.system().sleep(Duration.ofMillis(100));
            if (!lastChange(logs).equals(last)) {
                return true;
            }
        }
        return false;
    }

    private static Instant lastChange(List<FlumeBacklog.Log> logs) throws IOException {
        List<Instant> changes = new ArrayList<>();
        for (FlumeBacklog.Log log : logs) {
            changes.add(Files.getLastModifiedTime(log.file()).toInstant());
        }
        return Collections.max(changes);
    }
}
