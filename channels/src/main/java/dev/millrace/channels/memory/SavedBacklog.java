package dev.millrace.channels.memory;

import dev.millrace.api.Batch;
import dev.millrace.api.OffsetRanges;
import dev.millrace.channels.BufferedBatch;
import dev.millrace.channels.Encoding;
import dev.millrace.storage.Binary;
import dev.millrace.storage.StateFile;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The content of the file {@code saved}: the events that a memory channel could not deliver before it stopped.
 *
 * @param id random, so that what the commit record says about one backlog is never applied to a later one
 * @param batches their events are numbered from 0
 */
record SavedBacklog(String id, List<BufferedBatch> batches) {
    private static final SavedBacklog NONE = new SavedBacklog("", List.of());

    static StateFile file(Path folder) {
        return new StateFile(folder.resolve("saved"), "MSAV");
    }

    /** Returns an empty backlog if there is no file. */
    static SavedBacklog read(Path folder) throws IOException {
        return file(folder).read(SavedBacklog::read).orElse(NONE);
    }

    private static SavedBacklog read(DataInput in) throws IOException {
        String id = Binary.readText(in);
        List<BufferedBatch> batches = new ArrayList<>();
        long number = 0;
        for (int left = in.readInt(); left > 0; left--) {
            String source = Binary.readText(in);
            Batch batch = Encoding.readBatch(in);
            batches.add(new BufferedBatch(source, batch, number));
            number += batch.size();
        }
        return new SavedBacklog(id, batches);
    }

    /** Replaces the file with these batches, under an id that no backlog has had. */
    static void write(Path folder, String id, List<BufferedBatch> batches) throws IOException {
        file(folder).write(out -> {
            Binary.writeText(out, id);
            Binary.writeList(out, batches, SavedBacklog::writeBatch);
        });
    }

    private static void writeBatch(DataOutput out, BufferedBatch buffered) throws IOException {
        Binary.writeText(out, buffered.source());
        Encoding.writeBatch(out, buffered.batch());
    }

    /** Returns the events that a commit record does not list as delivered. */
    List<BufferedBatch> undelivered(CommitRecord record) {
        OffsetRanges delivered = record.deliveredOf(this);
        return batches.stream()
                .flatMap(batch -> batch.without(delivered).stream())
                .toList();
    }
}
