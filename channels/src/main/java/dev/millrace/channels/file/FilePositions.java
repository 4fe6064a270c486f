package dev.millrace.channels.file;

import dev.millrace.api.Batch;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.channel.SourcePositions;
import dev.millrace.channels.PositionTable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The sources' positions in a file channel. They include the batches that the journal has yet to write. Thread-safe. */
final class FilePositions implements SourcePositions {
    private static final Duration WRITE_TIMEOUT = Duration.ofSeconds(30);

    private final Journal journal;
    private final DeliveredOffsets delivered;

    /** The offsets that are on disk or queued in the journal. */
    private final PositionTable accepted;

    FilePositions(Journal journal, PositionTable recovered, DeliveredOffsets delivered) {
        this.delivered = delivered;
        this.journal = journal;
        this.accepted = recovered.copy();
    }

    /** Advances a source's position past a batch, and returns the parts of the batch that the log must store. */
    synchronized List<Batch> accept(String source, Batch batch, Span span) {
        // A batch without events is always stored, since it may carry a new note or end its stream.
        List<Batch> parts = batch.size() == 0 ? List.of(batch) : accepted.uncovered(source, batch, span);
        accepted.advance(source, span);
        return parts;
    }

    @Override
    public synchronized Optional<List<Position>> of(String source) {
        return accepted.of(source);
    }

    @Override
    public long safeOffset(String source, String stream) {
        return journal.writtenOffset(source, stream);
    }

    @Override
    public long deliveredOffset(String source, String stream) {
        // The position is read first, so that it includes no batch that is put between the two calls.
        long written = journal.writtenOffset(source, stream);
        return Math.min(written, delivered.firstUndelivered(source, stream));
    }

    @Override
    public void register(String source, List<Position> positions) throws IOException, InterruptedException {
        journal.append(
                new LogRecord.SourceAdded(source, positions),
                () -> change(table -> table.register(source, positions)),
                WRITE_TIMEOUT);
    }

    @Override
    public void unregister(String source) throws IOException, InterruptedException {
        journal.append(
                new LogRecord.SourceRemoved(source), () -> change(table -> table.unregister(source)), WRITE_TIMEOUT);
    }

    private synchronized void change(Consumer<PositionTable> change) {
        change.accept(accepted);
    }
}
