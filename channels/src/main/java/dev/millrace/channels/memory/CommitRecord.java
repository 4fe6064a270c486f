package dev.millrace.channels.memory;

import dev.millrace.api.OffsetRanges;
import dev.millrace.api.sink.Progress;
import dev.millrace.channels.Encoding;
import dev.millrace.channels.PositionTable;
import dev.millrace.storage.Binary;
import dev.millrace.storage.StateFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * The content of the file {@code commit}: what the sinks of a memory channel have delivered.
 *
 * @param delivered the offsets of the sources' streams that need not be read again
 * @param progress by sink
 * @param savedId the id of the {@link SavedBacklog} to which {@code savedDelivered} applies
 * @param savedDelivered the numbers of that backlog's events that have been delivered
 * @param prepared by sink
 */
record CommitRecord(
        PositionTable delivered,
        Map<String, Progress> progress,
        String savedId,
        OffsetRanges savedDelivered,
        Map<String, PreparedTransaction> prepared) {
    private static StateFile file(Path folder) {
        return new StateFile(folder.resolve("commit"), "MCOM", 2);
    }

    /** Returns the record with its {@link Confirmations} applied, or an empty one if there is no file. */
    static CommitRecord read(Path folder) throws IOException {
        CommitRecord record = readFile(folder);
        return record.prepared.isEmpty() ? record : record.confirm(Confirmations.read(folder));
    }

    private CommitRecord confirm(Set<Long> ids) {
        PositionTable offsets = delivered.copy();
        Map<String, Progress> latest = new LinkedHashMap<>(progress);
        Map<String, PreparedTransaction> open = new LinkedHashMap<>();
        prepared.forEach((sink, transaction) -> {
            if (ids.contains(transaction.id())) {
                offsets.coverAll(transaction.offsets());
                latest.put(sink, transaction.progress());
                latest.remove(sink, Progress.NONE);
            } else {
                open.put(sink, transaction);
            }
        });
        return new CommitRecord(offsets, latest, savedId, savedDelivered, open);
    }

    private static CommitRecord readFile(Path folder) throws IOException {
        return file(folder)
                .readVersioned((in, version) -> new CommitRecord(
                        PositionTable.read(in),
                        Binary.readMap(in, Encoding::readProgress),
                        Binary.readText(in),
                        OffsetRanges.read(in),
                        version == 1 ? Map.of() : Binary.readMap(in, PreparedTransaction::read)))
                .orElseGet(() -> new CommitRecord(new PositionTable(), Map.of(), "", new OffsetRanges(0), Map.of()));
    }

    void write(Path folder) throws IOException {
        file(folder).write(out -> {
            delivered.write(out);
            Binary.writeMap(out, progress, Encoding::writeProgress);
            Binary.writeText(out, savedId);
            savedDelivered.write(out);
            Binary.writeMap(out, prepared, (to, transaction) -> transaction.write(to));
        });
    }

    OffsetRanges deliveredOf(SavedBacklog saved) {
        return saved.id().equals(savedId) ? savedDelivered : new OffsetRanges(0);
    }
}
