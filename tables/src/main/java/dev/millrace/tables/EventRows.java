package dev.millrace.tables;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Rejects;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.records.Table;
import java.io.IOException;
import java.util.BitSet;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that an {@link EventParser} made of a batch.
 *
 * @param events for each row, the index in the batch of the event that it came from
 * @param rejects the events that could not be parsed, if there are any
 * @param unusedMembers how many members of the events' records no column took
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record EventRows(Batch batch, Page page, int[] events, Optional<Rejects> rejects, long unusedMembers) {
    /** Returns a header of each row's event. */
    @Nullable
    String[] header(String name) {
        HeaderValues header = batch.header(name);
        @Nullable String[] texts = new String[events.length];
        for (int row = 0; row < texts.length; row++) {
            texts[row] = header.text(events[row]);
        }
        return texts;
    }

    /** Counts the events that gave neither a row nor a dead letter, because they were empty or a filter dropped them. */
    int countFiltered() {
        BitSet used = rejects.map(Rejects::events).orElseGet(BitSet::new);
        for (int event : events) {
            used.set(event);
        }
        return batch.size() - used.cardinality();
    }

    /** Makes the dead letters, and returns the lines of a table that shows the rows. */
    public Stream<String> preview(Schema schema, Context context) throws IOException {
        if (rejects.isPresent()) {
            rejects.get().deadLetter(context);
        }
        return new Table(
                        schema,
                        IntStream.range(0, page.size()).mapToObj(page::values).toList())
                .horizontal()
                .lines();
    }
}
