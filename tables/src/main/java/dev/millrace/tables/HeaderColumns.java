package dev.millrace.tables;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.RawText;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.records.json.Json;
import dev.millrace.records.text.CellParser;
import dev.millrace.records.text.TextColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The columns that take their values from an event's headers, and follow those of its body.
 *
 * @param headers the name of each column's header, or {@link #ALL}
 */
public record HeaderColumns(List<TextColumn> columns, List<String> headers) {
    /** Stands for all headers together, as a JSON object. */
    private static final String ALL = "*";

    private static final Setting<String> HEADER = Setting.text("header", "");

    public static final Setting<String> SETTING = TextColumn.withColumnKeys(Setting.list(
                    "header_columns",
                    "Each has `name` and `type`, and takes the header of that name or the one that `header` names."))
            .withEntryKeys(HEADER);

    /** Reads them from a records file. */
    public static HeaderColumns of(Settings records, Schema body) {
        List<Settings> entries = records.items(SETTING);
        for (Settings entry : entries) {
            if (body.names().contains(entry.get(TextColumn.NAME))) {
                throw entry.invalid(
                        TextColumn.NAME,
                        "the parser has a column of this name; choose another, and name the header with header:");
            }
        }
        return new HeaderColumns(
                entries.stream().map(entry -> TextColumn.of(records, entry)).toList(),
                entries.stream()
                        .map(entry -> entry.find(HEADER).orElse(entry.get(TextColumn.NAME)))
                        .toList());
    }

    /** Returns the columns of a body followed by these. */
    public Schema after(Schema body) {
        return new Schema(Stream.concat(body.fields().stream(), TextColumn.schema(columns).fields().stream())
                .toList());
    }

    /** Adds these columns to a page whose lines are the indexes of events. It rejects the rows whose headers do not fit. */
    Page addTo(Page page, Batch events) {
        if (columns.isEmpty()) {
            return page;
        }
        List<Cells> all = new ArrayList<>(page.columns());
        for (int column = 0; column < columns.size(); column++) {
            all.add(read(columns.get(column), headers.get(column), page, events));
        }
        return page.with(all);
    }

    private static Cells read(TextColumn column, String name, Page page, Batch events) {
        Cells cells = new Cells(column.field().type(), page.size());
        CellParser parser = new CellParser(column);
        HeaderValues header = events.header(name);
        boolean isLong = header.isNumeric()
                && cells.type() == ColumnType.LONG
                && column.field().logicalType() == null;
        for (int row = 0; row < page.size(); row++) {
            int event = (int) page.line(row);
            try {
                if (isLong) {
                    cells.setLong(row, header.number(event));
                } else if (name.equals(ALL)) {
                    parser.parse(Json.text(events.printableHeadersOf(event)), cells, row);
                } else if (header.has(event)) {
                    parser.parse(RawText.printable(requireNonNull(header.text(event))), cells, row);
                }
            } catch (BadValue e) {
                page.reject(row, e.in(column.field()), true);
            }
        }
        return cells;
    }
}
