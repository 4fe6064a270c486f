package dev.millrace.tables;

import dev.millrace.api.HeaderValues;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.api.path.PathTemplate;
import dev.millrace.api.path.TemplateValues;
import dev.millrace.records.text.IsoText;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The columns by which a path template partitions rows.
 *
 * @param named the names in the template's escapes; one that is no column stands for a header of the row's event
 * @param timeColumn the column that time escapes use, or -1 to use the event's timestamp
 * @param zone that of the time escapes, in which a column without a zone keeps its date and time
 */
public record PartitionColumns(Schema schema, List<String> named, int timeColumn, ZoneId zone) {
    private record RowValues(int size, Map<String, HeaderValues> values, long arrival) implements TemplateValues {
        @Override
        public HeaderValues header(String name) {
            return values.getOrDefault(name, HeaderValues.ABSENT);
        }
    }

    /** The values for the template, row by row. Those from columns are escaped as Hive escapes them. */
    public TemplateValues valuesOf(EventRows rows) {
        Page page = rows.page();
        Map<String, HeaderValues> headers = new HashMap<>();
        for (String name : named) {
            int column = schema.names().indexOf(name);
            headers.put(
                    name,
                    HeaderValues.ofTexts(
                            column < 0
                                    ? rows.header(name)
                                    : PartitionValues.of(
                                            page.column(column),
                                            page.size(),
                                            (cells, row, out) ->
                                                    IsoText.print(schema.field(column), cells, row, out))));
        }
        long[] times = new long[page.size()];
        Arrays.setAll(times, row -> time(rows, row));
        headers.put(PathTemplate.TIMESTAMP, HeaderValues.ofNumbers(times));
        return new RowValues(page.size(), headers, rows.batch().arrival());
    }

    /** False for a row whose time is null, and which is therefore partitioned by its event's header or its arrival. */
    public boolean hasOwnTime(Page page, int row) {
        return timeColumn < 0 || !page.column(timeColumn).isNull(row);
    }

    private long time(EventRows rows, int row) {
        if (timeColumn < 0 || rows.page().column(timeColumn).isNull(row)) {
            return rows.batch().header(PathTemplate.TIMESTAMP).number(rows.events()[row]);
        }
        Cells times = rows.page().column(timeColumn);
        return schema.field(timeColumn).secondsIn(zone, times.getLong(row)) * 1000 + times.nanos(row) / 1_000_000;
    }
}
