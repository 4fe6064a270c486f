package dev.millrace.tables;

import dev.millrace.api.Batch;
import dev.millrace.api.Rejects;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadRow;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Origin;
import dev.millrace.api.page.Page;
import dev.millrace.records.FilterChain;
import dev.millrace.records.text.ByteSearch;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;

/**
 * Parses and filters the bodies of events into rows. An event that has a bad record gives no row at all, so that it can
 * be sent again whole. Several threads may use it at once.
 */
public final class EventParser {
    private static final byte[] BYTE_ORDER_MARK = Bytes.utf8("\ufeff");

    private final Parser parser;
    private final HeaderColumns headers;
    private final FilterChain filters;
    private final Formatter.Format format;

    /** The parser must have a {@link Parser#recordReader()}. A row that the format cannot hold counts as bad. */
    public EventParser(Parser parser, HeaderColumns headers, FilterChain filters, Formatter.Format format) {
        this.parser = parser;
        this.headers = headers;
        this.filters = filters;
        this.format = format;
    }

    public EventRows parse(Batch batch) throws IOException {
        Parser.RecordReader reader = parser.recordReader().orElseThrow();
        EventOrigin origin = new EventOrigin(batch);
        Page parsed = new Page(parser.schema(), batch.size(), origin);
        byte[] data = batch.data();
        for (int event = 0; event < batch.size(); event++) {
            int from = batch.start(event);
            int to = from + batch.length(event);
            if (reader.isText()) {
                from += ByteSearch.startsWith(data, from, to, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
                to -= to > from && data[to - 1] == '\r' ? 1 : 0;
            }
            reader.read(data, from, to, parsed);
        }
        Page filtered = filters.apply(headers.addTo(parsed, batch));
        format.rejectInvalid(filtered);
        Rejects rejects = new Rejects(batch);
        BitSet bad = new BitSet();
        for (BadRow row : filtered.rejected()) {
            if (!bad.get((int) row.line())) {
                bad.set((int) row.line());
                rejects.add((int) row.line(), row.why().summary());
            }
        }
        filtered.rejected().clear();
        Page page = bad.isEmpty() ? filtered : filtered.filter(row -> !bad.get((int) filtered.line(row)));
        int[] events = new int[page.size()];
        Arrays.setAll(events, row -> (int) page.line(row));
        return new EventRows(
                batch,
                page,
                events,
                bad.isEmpty() ? Optional.empty() : Optional.of(rejects),
                reader.takeUnusedMembers());
    }

    /** Gives an event's index as the line of its rows. It searches from its last answer, since rows come in order. */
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
