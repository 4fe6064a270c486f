package dev.millrace.channels.memory;

import dev.millrace.api.OffsetRanges;
import dev.millrace.api.Span;
import dev.millrace.api.sink.Progress;
import dev.millrace.channels.BufferedBatch;
import dev.millrace.channels.Encoding;
import dev.millrace.channels.PositionTable;
import dev.millrace.storage.Binary;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What a memory channel stores of a prepared transaction, by which it recognises the events after a restart. Its parts
 * are never changed.
 *
 * @param id random; see {@link Confirmations}
 * @param offsets those of the replayable events
 * @param saved the numbers of the events in a {@link SavedBacklog}, by its id. A stop adds the backlog that it is about
 *     to write, so the numbers are right whether that write succeeds or not.
 */
record PreparedTransaction(long id, Progress progress, PositionTable offsets, Map<String, OffsetRanges> saved) {
    static final PreparedTransaction EMPTY = new PreparedTransaction(0, Progress.NONE, new PositionTable(), Map.of());

    /** Returns this transaction with another progress, and with these batches, which are all that it holds now. */
    PreparedTransaction with(Progress next, List<BufferedBatch> batches, String savedId) {
        PositionTable all = offsets.copy();
        for (BufferedBatch batch : batches) {
            Span span = batch.span();
            if (span != null) {
                all.add(batch.source(), span);
            }
        }
        return new PreparedTransaction(
                ThreadLocalRandom.current().nextLong(), next, all, Map.of(savedId, BufferedBatch.numbers(batches)));
    }

    OffsetRanges numbersIn(String savedId) {
        return saved.getOrDefault(savedId, new OffsetRanges(0));
    }

    /** Adds the numbers that the events get in the backlog that replaces the present one. */
    PreparedTransaction savedAgain(String presentId, String nextId, OffsetRanges numbers) {
        Map<String, OffsetRanges> both = new LinkedHashMap<>();
        both.put(presentId, numbersIn(presentId));
        both.put(nextId, numbers);
        return new PreparedTransaction(id, progress, offsets, both);
    }

    static Map<String, Progress> progressOf(Map<String, PreparedTransaction> bySink) {
        Map<String, Progress> progress = new LinkedHashMap<>();
        bySink.forEach((sink, transaction) -> progress.put(sink, transaction.progress));
        return progress;
    }

    void write(DataOutput out) throws IOException {
        out.writeLong(id);
        Encoding.writeProgress(out, progress);
        offsets.write(out);
        Binary.writeMap(out, saved, (to, numbers) -> numbers.write(to));
    }

    static PreparedTransaction read(DataInput in) throws IOException {
        return new PreparedTransaction(
                in.readLong(),
                Encoding.readProgress(in),
                PositionTable.read(in),
                Binary.readMap(in, OffsetRanges::read));
    }
}
