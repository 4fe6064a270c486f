package dev.millrace.records.filter;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Filter;
import dev.millrace.api.page.BadRow;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.CellPrinter;
import dev.millrace.records.text.IsoText;
import dev.millrace.records.text.TextColumn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * Replaces the values of some columns with texts that do not give them away.
 *
 * <p>The reason for a bad row quotes its data, and in a broken row a private value can be in any column. So this stage also takes
 * the data out of the reasons for all rows that were rejected before it, by the parser or by a filter.
 */
final class ConcealingStage implements Filter.Stage {
    /** Appends the replacement for the UTF-8 text of a value. It may throw {@link BadValue}. */
    interface Concealer {
        void conceal(Bytes text, Bytes out);
    }

    /** Each page gets a concealer of its own, so a concealer need not be thread-safe. */
    record Column(int index, Field result, Supplier<Concealer> concealers) {}

    private final Schema input;
    private final List<Column> columns = new ArrayList<>();
    private final boolean skipsInvalid;
    private final Schema schema;

    /** Reads each entry of the filter's list, given the index of the column that the entry names. */
    ConcealingStage(
            Settings options,
            Setting<String> list,
            Schema input,
            boolean skipsInvalid,
            BiFunction<Settings, Integer, Column> reader) {
        this.input = input;
        this.skipsInvalid = skipsInvalid;
        List<Field> fields = new ArrayList<>(input.fields());
        for (Settings entry : options.items(list)) {
            String name = entry.get(TextColumn.NAME);
            int index = entry.validate(TextColumn.NAME, () -> input.indexOf(name));
            if (Collections.frequency(input.names(), name) > 1) {
                throw entry.invalid(TextColumn.NAME, "several columns have this name; rename them first");
            }
            if (columns.stream().anyMatch(column -> column.index() == index)) {
                throw entry.invalid(TextColumn.NAME, "is listed twice");
            }
            Column column = reader.apply(entry, index);
            columns.add(column);
            fields.set(index, column.result());
        }
        schema = new Schema(fields);
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public Page apply(Page page) {
        List<Cells> cells = new ArrayList<>(page.columns());
        Map<Integer, BadValue> bad = new TreeMap<>();
        for (Column column : columns) {
            cells.set(column.index(), conceal(column, page, bad));
        }
        bad.forEach((row, why) -> page.reject(row, why, skipsInvalid));
        page.rejected()
                .replaceAll(row -> new BadRow(
                        row.source(),
                        row.line(),
                        row.text(),
                        new BadValue(row.why().summary()),
                        row.skippable()));
        return bad.isEmpty() ? page.with(cells) : page.with(cells).filter(row -> !bad.containsKey(row));
    }

    private Cells conceal(Column column, Page page, Map<Integer, BadValue> bad) {
        Field field = input.field(column.index());
        Cells from = page.column(column.index());
        Cells to = new Cells(column.result().type(), page.size());
        Concealer concealer = column.concealers().get();
        Bytes text = new Bytes(0);
        for (int row = 0; row < page.size(); row++) {
            if (from.isNull(row)) {
                continue;
            }
            text.reset();
            print(field, from, row, text);
            int start = to.texts().size();
            try {
                concealer.conceal(text, to.texts());
                to.endText(row, start);
            } catch (BadValue e) {
                bad.putIfAbsent(row, e.in(field));
            }
        }
        return to;
    }

    /** A timestamp is spelt as Embulk spells it, so that its hash matches those of earlier loads. */
    private static void print(Field field, Cells cells, int row, Bytes out) {
        if (field.type() == ColumnType.TIMESTAMP
                && CellPrinter.zonelessTimes(field).isEmpty()) {
            out.write(String.valueOf(cells.get(row)).replace('T', ' ').replace("Z", " UTC"));
        } else {
            IsoText.print(field, cells, row, out);
        }
    }

    @Override
    public boolean conceals() {
        return true;
    }
}
