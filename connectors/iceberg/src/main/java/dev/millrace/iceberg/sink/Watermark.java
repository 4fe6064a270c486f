package dev.millrace.iceberg.sink;

import dev.millrace.api.HeaderValues;
import dev.millrace.api.Span;
import dev.millrace.api.page.Cells;
import dev.millrace.api.path.PathTemplate;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.tables.EventRows;
import dev.millrace.tables.EventTime;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Reports the {@link EventTime} that a sink has reached. A row's time is the timestamp by which its table is partitioned. In a
 * table without one, it is the event's timestamp header. The sink only reports the watermark, so it stores none.
 */
final class Watermark {
    private final EventTime eventTime;
    private long reached = EventTime.NONE;

    Watermark(SinkContext context) {
        eventTime = new EventTime(context, reached);
    }

    void observe(EventRows rows, OptionalInt timeColumn, @Nullable Span origin) {
        if (timeColumn.isPresent()) {
            Cells times = rows.page().column(timeColumn.getAsInt());
            eventTime.observe(
                    origin,
                    rows.page().size(),
                    row -> times.isNull(row)
                            ? HeaderValues.NO_NUMBER
                            : times.getLong(row) * 1000 + times.nanos(row) / 1_000_000);
        } else {
            HeaderValues times = rows.batch().header(PathTemplate.TIMESTAMP);
            eventTime.observe(origin, rows.page().size(), row -> times.number(rows.events()[row]));
        }
    }

    /** It is called regularly, since the watermark of an idle sink follows the clock. */
    void report() {
        reached = eventTime.measure(reached);
    }
}
