package dev.millrace.tables;

import dev.millrace.api.HeaderValues;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.api.path.PathTemplate;
import dev.millrace.api.path.TemplateValues;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The columns by which a path template partitions rows.
 *
 * @param named the names in the template's escapes; one that is no column stands for a header of the row's event
 * @param timeColumn the column that time escapes use, or -1 to use the event's timestamp
 */
public record PartitionColumns(Schema schema, List<String> named, int timeColumn) {
    private record RowValues(int size, Map<String, HeaderValues> values, long arrival) implements TemplateValues {
        @Override
        public HeaderValues header(String name) {
            return values.getOrDefault(name, HeaderValues.ABSENT);
        }
    }

    /** What Hive, Spark and Trino read as a null. */
    private static final String NULL = "__HIVE_DEFAULT_PARTITION__";

    /** What Hive escapes in a partition's value, besides control characters. */
    private static final String SPECIAL = "\"#%'*/:=?\\{[]^";

    /** The values for the template, row by row. Those from columns are escaped as Hive escapes them. */
    public TemplateValues valuesOf(EventRows rows) {
        Page page = rows.page();
        Map<String, HeaderValues> headers = new HashMap<>();
        for (String name : named) {
            int column = schema.names().indexOf(name);
            HeaderValues header = rows.batch().header(name);
            @Nullable String[] texts = new String[page.size()];
            for (int row = 0; row < texts.length; row++) {
                texts[row] = column < 0
                        ? header.text(rows.events()[row])
                        : partitionValue(page.column(column).get(row));
            }
            headers.put(name, HeaderValues.ofTexts(texts));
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
        return times.getLong(row) * 1000 + times.nanos(row) / 1_000_000;
    }

    private static String partitionValue(@Nullable Object value) {
        String text = value == null ? "" : value.toString();
        for (int at = 0; at < text.length(); at++) {
            if (SPECIAL.indexOf(text.charAt(at)) >= 0) {
                return text.chars()
                        .mapToObj(each -> SPECIAL.indexOf(each) >= 0
                                ? String.format("%%%02X", each)
                                : String.valueOf((char) each))
                        .collect(Collectors.joining());
            }
        }
        return text.isEmpty() ? NULL : text;
    }
}
