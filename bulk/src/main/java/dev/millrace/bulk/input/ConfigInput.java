package dev.millrace.bulk.input;

import dev.millrace.api.Numbers;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Node;
import dev.millrace.api.config.Setting;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.PageFiller;
import dev.millrace.api.page.Schema;
import dev.millrace.records.json.Json;
import dev.millrace.records.text.CellParser;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.time.TimeOptions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Rows that are written in the config. */
public record ConfigInput(List<TextColumn> columns, List<Node> values) implements Input, Input.Plan {
    private static final String INDEX = "index";
    private static final Setting<String> VALUES = Setting.list(
                    "values", "Tasks, each a list of rows, each a list of values.")
            .required();

    public static final ComponentType<Input> TYPE = new ComponentType<>(
            Input.class,
            List.of("config"),
            "Gives rows that are written in the config.",
            List.of(
                    TextColumn.COLUMNS,
                    VALUES,
                    TimeOptions.DEFAULT_FORMAT,
                    TimeOptions.DEFAULT_ZONE,
                    TimeOptions.DEFAULT_DATE),
            options -> new ConfigInput(TextColumn.list(options, TextColumn.COLUMNS), options.nodes(VALUES)));

    @Override
    public Plan plan(Purpose purpose) {
        return this;
    }

    @Override
    public Schema schema() {
        return TextColumn.schema(columns);
    }

    @Override
    public List<Data> tasks() {
        return IntStream.range(0, values.size())
                .mapToObj(task -> new Data(Map.of(INDEX, task)))
                .toList();
    }

    @Override
    public boolean isRepeatable() {
        return true;
    }

    @Override
    public Data read(Data task, PageConsumer consumer) throws IOException {
        CellParser[] parsers = TextColumn.parsers(columns);
        PageFiller pages = new PageFiller(schema(), "in.values", consumer);
        for (Node row : items(values.get((int) task.number(INDEX)))) {
            List<Node> cells = items(row);
            if (cells.size() != parsers.length) {
                throw new ConfigException(
                        row.origin(),
                        "this row has " + Numbers.count(cells.size(), "value") + " for "
                                + Numbers.count(parsers.length, "column"));
            }
            pages.add((column, into, index) -> {
                Node cell = cells.get(column);
                if (cell.plain() != null) {
                    parsers[column].parse(
                            cell instanceof Node.Scalar scalar && into.type() != ColumnType.JSON
                                    ? scalar.text()
                                    : Json.text(cell.plain()),
                            into,
                            index);
                }
            });
        }
        pages.flush();
        return Data.NONE;
    }

    private static List<Node> items(Node node) {
        if (node instanceof Node.Sequence list) {
            return list.items();
        }
        throw new ConfigException(
                node.origin(), "in.values is a list of tasks, each a list of rows, each a list of values");
    }

    @Override
    public Optional<String> whyNotRemote(boolean sharesDisk) {
        return Optional.empty();
    }

    @Override
    public TaskReader attach(Purpose purpose, Data shared) {
        return this;
    }
}
