package dev.millrace.channels.memory;

import dev.millrace.api.Batch;
import dev.millrace.api.Span;
import dev.millrace.api.sink.Progress;
import dev.millrace.channels.Encoding;
import dev.millrace.channels.Held;
import dev.millrace.channels.Ledger;
import dev.millrace.channels.Ranges;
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
    record State(Ledger delivered, Map<String, Progress> progress, String savedId, Ranges savedDelivered) {
        Ranges deliveredOf(Saved saved) {
            return saved.id().equals(savedId) ? savedDelivered : new Ranges(0);
        }
    }

    /** Events that a stop could not drain, numbered from 0. */
    record Saved(String id, List<Held> batches) {}

    private final StateFile state;
    private final StateFile saved;

    MemoryFolder(Path folder) throws IOException {
        LocalFiles.createPrivateFolder(folder);
        state = new StateFile(folder.resolve("commit"), "MCOM");
        saved = new StateFile(folder.resolve("saved"), "MSAV");
    }

    State readState() throws IOException {
        return state.read(in -> new State(
                        Ledger.read(in),
                        Binary.readMap(in, Encoding::readProgress),
                        Binary.readText(in),
                        Ranges.read(in)))
                .orElseGet(() -> new State(new Ledger(), Map.of(), "", new Ranges(0)));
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
            List<Held> batches = new ArrayList<>();
            long number = 0;
            for (int left = in.readInt(); left > 0; left--) {
                String source = Binary.readText(in);
                Span span = Encoding.readSpan(in);
                Batch batch = Encoding.readEvents(in);
                batches.add(new Held(
                        source, span == null ? batch : batch.at(span, Encoding.readNumbers(in, batch.size())), number));
                number += batch.size();
            }
            return new Saved(id, batches);
        });
    }

    void writeSaved(List<Held> batches) throws IOException {
        saved.write(out -> {
            Binary.writeText(out, UUID.randomUUID().toString());
            Binary.writeList(out, batches, MemoryFolder::writeHeld);
        });
    }

    void deleteSaved() throws IOException {
        saved.delete();
    }

    private static void writeHeld(DataOutput out, Held held) throws IOException {
        Batch batch = held.batch();
        Binary.writeText(out, held.source());
        Encoding.writeSpan(out, batch.span());
        Encoding.writeEvents(out, batch);
        if (batch.span() != null) {
            Encoding.writeNumbers(out, batch.size(), batch::offset);
        }
    }
}
