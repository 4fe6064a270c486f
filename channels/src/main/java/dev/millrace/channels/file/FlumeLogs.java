package dev.millrace.channels.file;

import dev.millrace.api.Batch;
import dev.millrace.api.Numbers;
import dev.millrace.api.Position;
import dev.millrace.api.channel.FlumeBacklog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What Flume has left in its folders, as one channel sees it.
 *
 * @param logs each from the position that the channel has reached; empty if Flume has written nothing
 * @param refusal why the channel leaves the logs alone, if it does
 */
record FlumeLogs(FlumeFolders folders, List<FlumeBacklog.Log> logs, Optional<String> refusal) {
    /**
     * Looks into Flume's folders for the channel in a folder.
     *
     * @param isNew whether the channel has never been opened
     * @throws IOException also if Flume is running on folders that the channel would use
     */
    static FlumeLogs find(FlumeFolders folders, Path channel, boolean isNew, Optional<List<Position>> positions)
            throws IOException {
        List<FlumeBacklog.Log> logs = folders.logs(positions.orElse(List.of()));
        // A channel that has begun on the logs owns them, even if it has been moved since.
        boolean hasBegun = logs.stream().anyMatch(log -> log.from() > 0);
        Optional<String> refusal = logs.isEmpty() || hasBegun ? Optional.empty() : folders.whyNotFor(channel, isNew);
        if (!logs.isEmpty() && (refusal.isEmpty() || !folders.isDefault())) {
            folders.requireStopped(logs);
        }
        return logs.stream().allMatch(log -> log.length() == 0)
                ? new FlumeLogs(folders, List.of(), Optional.empty())
                : new FlumeLogs(folders, logs, refusal);
    }

    /** Looks at the logs without opening the channel. Its checkpoint may be behind, so a crash makes the backlog seem larger. */
    static FlumeLogs find(FlumeFolders folders, Path channel) throws IOException {
        Optional<Checkpoint> checkpoint =
                folders.logs(List.of()).isEmpty() ? Optional.empty() : Checkpoint.read(channel);
        return find(
                folders,
                channel,
                !Checkpoint.exists(channel),
                checkpoint.flatMap(stored -> stored.state().positions().of(FlumeFolders.SOURCE)));
    }

    /** Whether the channel has yet to read some part of the logs. */
    boolean isPending() {
        return refusal.isEmpty() && logs.stream().anyMatch(log -> log.from() < log.length());
    }

    FlumeBacklog open(FlumeBacklog.Listener listener) throws IOException {
        return folders.open(logs, listener);
    }

    /** Tells the operator about logs that are not pending, if there are any. */
    Optional<String> notice() {
        return logs.isEmpty()
                ? Optional.empty()
                : refusal.or(() -> Optional.of("Flume's backlog has been taken over. " + folders.whatCanGo()));
    }

    /** Says what a start would do. */
    List<String> describe() throws IOException {
        if (!isPending()) {
            return notice().stream().toList();
        }
        List<String> lines = new ArrayList<>();
        Consumer<String> warn = problem -> lines.add("warning: " + problem);
        try (FlumeBacklog backlog = open(listener(warn, warn))) {
            lines.add(
                    0,
                    "takes over " + Numbers.count(backlog.remaining(), "event") + " that Flume has left in " + folders
                            + ", before any new ones");
        }
        return lines;
    }

    /** Passes the events that are still to be taken over to a receiver, and describes those that cannot be read. */
    void read(Consumer<Batch> receiver, Consumer<String> damage) throws IOException {
        if (isPending()) {
            try (FlumeBacklog backlog = open(listener(warning -> {}, damage))) {
                for (Batch batch; (batch = backlog.next(Integer.MAX_VALUE, System.currentTimeMillis())) != null; ) {
                    if (batch.size() > 0) {
                        receiver.accept(batch);
                    }
                }
            }
        }
    }

    private static FlumeBacklog.Listener listener(Consumer<String> warnings, Consumer<String> damage) {
        return new FlumeBacklog.Listener() {
            @Override
            public void warning(String message) {
                warnings.accept(message);
            }

            @Override
            public void damage(String message, long events) {
                damage.accept(message);
            }
        };
    }
}
