package dev.millrace.channels.memory;

import dev.millrace.api.Batch;
import dev.millrace.api.Span;
import dev.millrace.api.sink.Progress;
import dev.millrace.channels.BufferedBatch;
import dev.millrace.channels.Encoding;
import dev.millrace.channels.OffsetRanges;
import dev.millrace.channels.PositionTable;
import dev.millrace.storage.Binary;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.StateFile;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** The two files of a memory channel: what has been delivered, and the backlog that a stop saved. */
final class MemoryFolder {
    /**
     * The commit record.
     *
     * @param savedId the saved backlog to which {@code savedDelivered} applies
     */
    record State(PositionTable delivered, Map<String, Progress> progress, String savedId, OffsetRanges savedDelivered) {
        OffsetRanges deliveredOf(Saved saved) {
            return saved.id().equals(savedId) ? savedDelivered : new OffsetRanges(0);
        }
    }

    /** Events that a stop could not drain, numbered from 0. */
    record Saved(String id, List<BufferedBatch> batches) {}

    private final StateFile state;
    private final StateFile saved;

    MemoryFolder(Path folder) throws IOException {
        LocalFiles.createPrivateFolder(folder);
        state = new StateFile(folder.resolve("commit"), "MCOM");
        saved = new StateFile(folder.resolve("saved"), "MSAV");
    }

    State readState() throws IOException {
        return state.read(in -> new State(
                        PositionTable.read(in),
                        Binary.readMap(in, Encoding::readProgress),
                        Binary.readText(in),
                        OffsetRanges.read(in)))
                .orElseGet(() -> new State(new PositionTable(), Map.of(), "", new OffsetRanges(0)));
    }

    void writeState(State next) throws IOException {
        state.write(out -> {
            next.delivered().write(out);
            Binary.writeMap(out, next.progress(), Encoding::writeProgress);
            Binary.writeText(out, next.savedId());
            next.savedDelivered().write(out);
        });
    }

    Optional<Saved> readSaved() throws IOException {
        return saved.read(in -> {
            String id = Binary.readText(in);
            List<BufferedBatch> batches = new ArrayList<>();
            long number = 0;
            for (int left = in.readInt(); left > 0; left--) {
                String source = Binary.readText(in);
                Span span = Encoding.readSpan(in);
                Batch batch = Encoding.readEvents(in);
                batches.add(new BufferedBatch(
                        source, span == null ? batch : batch.at(span, Encoding.readNumbers(in, batch.size())), number));
                number += batch.size();
            }
            return new Saved(id, batches);
        });
    }

    void writeSaved(List<BufferedBatch> batches) throws IOException {
        saved.write(out -> {
            Binary.writeText(out, UUID.randomUUID().toString());
            Binary.writeList(out, batches, MemoryFolder::writeHeld);
        });
    }

    void deleteSaved() throws IOException {
        saved.delete();
    }

    private static void writeHeld(DataOutput out, BufferedBatch held) throws IOException {
        Batch batch = held.batch();
        Binary.writeText(out, held.source());
        Encoding.writeSpan(out, batch.span());
        Encoding.writeEvents(out, batch);
        if (batch.span() != null) {
            Encoding.writeNumbers(out, batch.size(), batch::offset);
        }
    }
}
