package dev.millrace.bulk.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.CellParser;
import dev.millrace.records.text.ColumnTypes;
import dev.millrace.records.text.TextColumn;
import dev.millrace.tables.PartitionValues;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The columns whose values come from the path of a row's file. They follow the parser's columns. */
public final class PathColumns {
    static final Setting<String> PARTITIONS = Setting.list(
            "partition_columns",
            "Columns to take from folders named `key=value`. Each is a key, or has `name` and `type` like a parser's column.");
    static final Setting<String> FILE_NAME =
            Setting.text("file_name_column", "A column to add, with the name of the row's file.");
    static final Setting<String> FILE_PATH =
            Setting.text("file_path_column", "A column to add, with the whole path of the row's file.");

    private static final Pattern PARTITION = Pattern.compile("(?<=^|/)([^/=]+)=([^/]*)(?<!!)/");
    private static final Pattern ESCAPES = Pattern.compile("(%\\p{XDigit}{2})++");

    private final Settings input;
    private final List<Added> added = new ArrayList<>();

    private record Added(Setting<String> setting, TextColumn column) {}

    PathColumns(Settings input) {
        this.input = input;
        for (Settings given : input.items(PARTITIONS, TextColumn.NAME)) {
            Settings entry = given.withDefaults(Map.of(ColumnTypes.TYPE.key(), ColumnType.STRING.toString()))
                    .check(TextColumn.COLUMNS.entryKeys());
            added.add(new Added(PARTITIONS, TextColumn.of(input, entry)));
        }
        for (Setting<String> setting : List.of(FILE_NAME, FILE_PATH)) {
            input.find(setting)
                    .ifPresent(name ->
                            added.add(new Added(setting, TextColumn.iso(new Field(name, ColumnType.STRING)))));
        }
    }

    /** Returns the values of the {@code key=value} folders in a path. If a key is repeated, the innermost folder wins. */
    static Map<String, String> partitions(String path) {
        Map<String, String> values = new LinkedHashMap<>();
        PARTITION
                .matcher(path)
                .results()
                .forEach(folder -> values.put(
                        unescape(folder.group(1)),
                        folder.group(2).equals(PartitionValues.escape("")) ? "" : unescape(folder.group(2))));
        return values;
    }

    /** Hive leaves a plus or a lone percent sign as it is, so only the escapes are decoded. */
    private static String unescape(String text) {
        return ESCAPES.matcher(text).replaceAll(run -> Matcher.quoteReplacement(URLDecoder.decode(run.group(), UTF_8)));
    }

    Schema appendTo(Schema parsed) {
        List<Field> fields = new ArrayList<>(parsed.fields());
        for (Added next : added) {
            Field field = next.column().field();
            if (fields.stream().anyMatch(other -> other.name().equals(field.name()))) {
                throw input.invalid(next.setting(), "there is already a column named " + field.name());
            }
            fields.add(field);
        }
        return new Schema(fields);
    }

    /** Returns a consumer that adds these columns to the pages of one file. */
    PageConsumer filling(String path, PageConsumer consumer) throws BadDataException {
        if (added.isEmpty()) {
            return consumer;
        }
        List<Cells> values = new ArrayList<>();
        for (Added next : added) {
            values.add(value(next, path));
        }
        return new PageConsumer() {
            @Override
            public void add(PageTask task) throws IOException {
                consumer.add(() -> {
                    Page page = task.read();
                    List<Cells> columns = new ArrayList<>(page.columns());
                    for (Cells value : values) {
                        Cells nulls = new Cells(value.type(), page.size());
                        columns.add(value.isNull(0) ? nulls : nulls.withNullsAs(value, page.size()));
                    }
                    return page.with(columns);
                });
            }

            @Override
            public void advance(long bytes) {
                consumer.advance(bytes);
            }
        };
    }

    private static Cells value(Added added, String path) throws BadDataException {
        Field field = added.column().field();
        String text = added.setting().equals(PARTITIONS)
                ? partitions(path).get(field.name())
                : path.substring(added.setting().equals(FILE_NAME) ? path.lastIndexOf('/') + 1 : 0);
        if (text == null) {
            throw new BadDataException(path + " is in no folder named " + field.name()
                    + "=...; exclude it, or take that column out of " + PARTITIONS.key());
        }
        Cells value = new Cells(field.type(), 1);
        try {
            if (!text.isEmpty()) {
                new CellParser(added.column()).parse(text, value, 0);
            }
        } catch (BadValue e) {
            throw new BadDataException(path + ": " + e.in(field).getMessage());
        }
        return value;
    }
}
