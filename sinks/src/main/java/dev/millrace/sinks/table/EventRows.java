package dev.millrace.sinks.table;

import dev.millrace.api.Batch;
import dev.millrace.api.Rejects;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadRow;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Origin;
import dev.millrace.api.page.Page;
import dev.millrace.records.text.Scan;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;

/**
 * The rows of a batch. An event of which any record is bad gives no row, so that it can be sent again whole.
 *
 * @param events the event that each row came from
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record EventRows(Batch batch, Page page, int[] events, Rejects rejects, boolean hasRejects) {
    private static final byte[] BYTE_ORDER_MARK = Bytes.utf8("\ufeff");

    static EventRows of(Batch batch, Records records, Parser.RecordReader reader) throws IOException {
        EventOrigin origin = new EventOrigin(batch);
        Page parsed = new Page(records.parser().schema(), batch.size(), origin);
        byte[] data = batch.data();
        for (int event = 0; event < batch.size(); event++) {
            int from = batch.start(event);
            int to = from + batch.length(event);
            from += Scan.startsWith(data, from, to, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
            reader.read(data, from, to > from && data[to - 1] == '\r' ? to - 1 : to, parsed);
        }
        Page filtered = records.filters().apply(parsed);
        records.format().screen(filtered);

        Rejects rejects = new Rejects(batch);
        BitSet bad = new BitSet();
        for (BadRow row : filtered.rejected()) {
            if (!bad.get((int) row.line())) {
                bad.set((int) row.line());
                rejects.add((int) row.line(), row.why().summary());
            }
        }
        filtered.rejected().clear();
        Page page = bad.isEmpty() ? filtered : filtered.filter(row -> !bad.get((int) origin.line(filtered.from(row))));
        int[] events = new int[page.size()];
        Arrays.setAll(events, row -> (int) origin.line(page.from(row)));
        return new EventRows(batch, page, events, rejects, !bad.isEmpty());
    }

    /** A line is an event's index. Places are mostly asked for in order. */
    private static final class EventOrigin implements Origin {
        private final Batch batch;
        private int event;

        EventOrigin(Batch batch) {
            this.batch = batch;
        }

        @Override
        public String name() {
            return "event";
        }

        @Override
        public long line(int from) {
            while (batch.start(event) > from) {
                event--;
            }
            while (batch.start(event + 1) <= from) {
                event++;
            }
            return event;
        }

        @Override
        public byte[] text(int from, int to) {
            return new byte[0];
        }
    }
}
