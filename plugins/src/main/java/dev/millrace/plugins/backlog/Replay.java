package dev.millrace.plugins.backlog;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.channel.FlumeBacklog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.flume.channel.file.proto.ProtosFactory;

/**
 * Finds the events that Flume has committed and not delivered: those of the checkpoint, with the committed puts after it, and
 * without the committed takes. That is a difference of sets, so the logs are read one after the other, however they interleave.
 */
public final class Replay implements FlumeBacklog.Opener {
    @Override
    public FlumeBacklog open(List<FlumeBacklog.Log> logs, List<Path> checkpointDirs, FlumeBacklog.Listener listener)
            throws IOException {
        Map<FlumeBacklog.Log, LogMetadata> metadata = new HashMap<>();
        for (FlumeBacklog.Log log : logs) {
            metadata.put(log, LogMetadata.of(log));
        }
        long latest = metadata.values().stream()
                .mapToLong(LogMetadata::checkpointOrder)
                .max()
                .orElse(0);
        Optional<FlumeCheckpoint> checkpoint = Optional.empty();
        for (Path folder : checkpointDirs) {
            checkpoint = checkpoint.isPresent() ? checkpoint : FlumeCheckpoint.read(folder, latest);
        }
        if (checkpoint.isEmpty() && latest > 0) {
            listener.warning(checkpointDirs.get(0)
                    + " has no whole checkpoint of these logs, so they are replayed from their start."
                    + " If Flume had several dataDirs, events that it has delivered may come again");
        }
        PendingEvents pending = new PendingEvents(checkpoint.orElse(FlumeCheckpoint.NONE));
        for (FlumeBacklog.Log log : logs) {
            scan(
                    log,
                    checkpoint.isPresent() ? requireNonNull(metadata.get(log)).checkpointOffset() : 0,
                    pending,
                    listener);
        }
        Map<Integer, int[]> offsets = pending.finish();
        Set<Integer> missing = new TreeSet<>(offsets.keySet());
        logs.forEach(log -> missing.remove(log.number()));
        if (!missing.isEmpty()) {
            throw new IOException(
                    "Flume's checkpoint has events in log-" + missing.iterator().next()
                            + ", which is in none of dataDirs. Add the folder that holds it. If that log is gone for good, move "
                            + checkpointDirs.stream().map(Path::toString).collect(Collectors.joining(" and "))
                            + " away, and the other logs are taken over");
        }
        return new MergedLogs(logs, offsets, listener);
    }

    private static void scan(FlumeBacklog.Log log, long from, PendingEvents pending, FlumeBacklog.Listener listener)
            throws IOException {
        try (LogReader reader = new LogReader(log)) {
            for (long offset = from, next; offset < log.length(); offset = next) {
                LogReader.Entry entry = reader.entryAt(offset);
                next = entry == null ? reader.nextEntry(offset) : entry.end();
                if (entry != null && next <= log.length()) {
                    if (!apply(reader, entry, FlumeCheckpoint.pointer(log.number(), offset), pending)) {
                        listener.warning("a take at byte " + offset + " of " + log.file()
                                + " is damaged, so its event may come again");
                    }
                } else if (entry == null && (next < log.length() || !reader.isUnwritten(offset))) {
                    pending.doubtOpenTransactions();
                    if (offset >= log.from()) {
                        listener.damage(
                                "bytes " + offset + " to " + next + " of " + log.file()
                                        + " cannot be read. Any events in them are lost, and others may come again",
                                1);
                    }
                }
            }
        }
    }

    /** Returns false if the record's body is needed and damaged. */
    private static boolean apply(LogReader reader, LogReader.Entry entry, long pointer, PendingEvents pending)
            throws IOException {
        if (pending.isInCheckpoint(entry.writeOrder())) {
            return true;
        }
        switch (entry.type()) {
            case LogReader.PUT -> pending.put(entry.transaction(), pointer);
            case LogReader.TAKE -> {
                ProtosFactory.Take take = reader.body(entry, ProtosFactory.Take.PARSER);
                if (take == null) {
                    return false;
                }
                pending.take(entry.transaction(), FlumeCheckpoint.pointer(take.getFileID(), take.getOffset()));
            }
            case LogReader.COMMIT -> pending.commit(entry.transaction());
            default -> pending.rollBack(entry.transaction());
        }
        return true;
    }
}
