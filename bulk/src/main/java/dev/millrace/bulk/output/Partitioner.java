package dev.millrace.bulk.output;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.CellPrinter;
import dev.millrace.records.text.IsoText;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.time.TimeOptions;
import dev.millrace.records.time.TimePrinter;
import dev.millrace.tables.Groups;
import dev.millrace.tables.PartitionValues;
import dev.millrace.tables.Selection;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the Hive-style folder of each row, such as {@code dt=2024-03-05/country=KR/}. Thread-safe. */
final class Partitioner {
    static final Setting<String> SETTING = Setting.list(
            "partition_by",
            "Columns that each give a level of folders named `column=value`. For a part of a time, write `{name: dt, column: at, format: '%Y-%m-%d'}`, with a `timezone` unless it is UTC.");

    private static final Setting<String> COLUMN = Setting.text("column", "");

    /** No file system that matters allows a longer name. */
    private static final int MAX_NAME_BYTES = 255;

    private record Level(String prefix, int column, PartitionValues.Printer printer) {}

    private final List<Level> levels = new ArrayList<>();

    Partitioner(Settings output, Schema schema) {
        for (Settings entry : entries(output)) {
            int column = output.validate(
                    SETTING, () -> schema.indexOf(entry.find(COLUMN).orElse(entry.get(TextColumn.NAME))));
            levels.add(new Level(prefix(entry), column, printer(entry, schema.field(column))));
        }
    }

    /** Returns how the folders of each level begin, as in {@code country=}. */
    static List<String> prefixes(Settings output) {
        return entries(output).stream().map(Partitioner::prefix).toList();
    }

    private static List<Settings> entries(Settings output) {
        return output.items(SETTING, TextColumn.NAME).stream()
                .map(entry -> entry.check(List.of(TextColumn.NAME, COLUMN, TimeOptions.FORMAT, TimeOptions.ZONE)))
                .toList();
    }

    private static String prefix(Settings entry) {
        String name = entry.get(TextColumn.NAME);
        if (name.isEmpty() || name.startsWith("_") || name.startsWith(".")) {
            throw entry.invalid(
                    TextColumn.NAME,
                    "query engines would pass over a folder named " + name + "=...; write {name: other, column: " + name
                            + "}");
        }
        return PartitionValues.escape(name) + "=";
    }

    private static PartitionValues.Printer printer(Settings entry, Field field) {
        if (field.type() == ColumnType.TIMESTAMP && entry.isSet(TimeOptions.FORMAT)) {
            return new CellPrinter(
                    field,
                    new TimePrinter(
                            entry.get(TimeOptions.FORMAT),
                            entry.find(TimeOptions.ZONE).orElse(ZoneOffset.UTC)))::print;
        }
        if (entry.isSet(TimeOptions.FORMAT) || entry.isSet(TimeOptions.ZONE)) {
            throw entry.invalid(
                    TimeOptions.FORMAT, "a format, and a timezone with it, apply only to a date or a timestamp");
        }
        return (cells, row, out) -> IsoText.print(field, cells, row, out);
    }

    /** Returns the rows of a page in each folder. Without levels, all are in the folder that is the empty text. */
    Map<String, List<Selection>> split(Page page) throws BadDataException {
        int[] classes = new int[page.size()];
        List<String[]> names = new ArrayList<>();
        for (Level level : levels) {
            String[] values = PartitionValues.of(page.column(level.column()), page.size(), level.printer());
            names.add(values);
            Map<Key, Integer> numbers = new HashMap<>();
            for (int row = 0; row < classes.length; row++) {
                classes[row] = numbers.computeIfAbsent(new Key(classes[row], values[row]), key -> numbers.size());
            }
        }
        Map<String, List<Selection>> folders = new LinkedHashMap<>();
        for (Map.Entry<String, int[]> group :
                Groups.of(classes, row -> folder(names, row)).entrySet()) {
            if (Stream.of(group.getKey().split("/", -1)).anyMatch(name -> Bytes.utf8(name).length > MAX_NAME_BYTES)) {
                throw new BadDataException(page.source() + ":" + page.line(group.getValue()[0]) + ": a value in "
                        + SETTING.key() + " is too long for the name of a folder; shorten it with a filter");
            }
            folders.put(group.getKey(), List.of(new Selection(page, group.getValue())));
        }
        return folders;
    }

    private record Key(int outerClass, String value) {}

    private String folder(List<String[]> names, int row) {
        StringBuilder folder = new StringBuilder();
        for (int level = 0; level < levels.size(); level++) {
            folder.append(levels.get(level).prefix())
                    .append(names.get(level)[row])
                    .append('/');
        }
        return folder.toString();
    }
}
