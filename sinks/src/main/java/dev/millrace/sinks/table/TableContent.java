package dev.millrace.sinks.table;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Failures;
import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.Spelling;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Schema;
import dev.millrace.api.path.PathTemplate;
import dev.millrace.api.path.TemplateValues;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.records.FilterChain;
import dev.millrace.records.Table;
import dev.millrace.records.config.ErrorSearch;
import dev.millrace.records.config.Liquid;
import dev.millrace.records.config.YamlReader;
import dev.millrace.records.guess.Guess;
import dev.millrace.sinks.files.Content;
import dev.millrace.sinks.files.FileSet;
import dev.millrace.sinks.files.RollPolicy;
import dev.millrace.storage.codec.Codec;
import dev.millrace.tables.EventParser;
import dev.millrace.tables.EventRows;
import dev.millrace.tables.HeaderColumns;
import dev.millrace.tables.PartitionColumns;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A sink's records file, checked: how events become rows, and how rows become files. */
public record TableContent(String extension, EventParser parser, Formatter.Format format, PartitionColumns partitionBy)
        implements Content {
    public static final Setting<String> FILE = Setting.text(
                    "records",
                    "For Parquet and Avro: a YAML file with the loader's `parser` and `filters`, beside the config or in the working folder.")
            .namingFiles((settings, key) -> Liquid.withIncludes(settings.file(key)));
    private static final Setting<String> FORMATTER =
            Setting.mapping("formatter", "More options for the parquet or avro formatter.");
    public static final Setting<String> TIME_COLUMN = Setting.text(
            "hdfs.timeColumn",
            "The column of the records that time escapes use. By default the first timestamp column, else the `timestamp` header.");

    /**
     * Reads the file that a sink's settings name.
     *
     * @param type the formatter
     * @param template the path of the sink's files
     * @param zone that of the path's time escapes
     */
    public static TableContent of(Settings settings, String type, Setting<Codec> codec, String template, ZoneId zone) {
        if (!settings.isSet(FILE)) {
            throw settings.invalid(
                    FILE, "is required for this file type; millrace guess -f CONFIG -o FILE.yml can write it");
        }
        Map<String, String> formatter =
                settings.isSet(codec) ? Map.of("codec", codecName(settings, type, codec)) : Map.of();
        Settings options = read(settings);
        Parser parser;
        HeaderColumns headers;
        FilterChain filters;
        Formatter.Format format;
        try {
            options.check(List.of(Guess.PARSER.required(), HeaderColumns.SETTING, FilterChain.FILTERS, FORMATTER));
            parser = options.section(Guess.PARSER).create(Parser.class);
            if (parser.recordReader().isEmpty()) {
                throw options.invalid(Guess.PARSER, "events can be read by csv, json, jsonl or regex, as UTF-8");
            }
            headers = HeaderColumns.of(options, parser.schema());
            filters = FilterChain.bind(options, headers.after(parser.schema()));
            if (filters.isOrdered()) {
                throw options.invalid(
                        FilterChain.FILTERS, "a filter that keeps state between rows cannot be replayed after a crash");
            }
            if (!options.section(FORMATTER).find(Settings.TYPE).orElse(type).equals(type)) {
                throw options.invalid(FORMATTER, "the sink's hdfs.fileType chooses the formatter; leave its type out");
            }
            format = options.section(FORMATTER)
                    .withDefaults(Map.of(Settings.TYPE.key(), type))
                    .withDefaults(formatter)
                    .create(Formatter.class)
                    .bind(filters.schema());
        } catch (IOException e) {
            throw settings.invalid(FILE, Failures.describe(e));
        } catch (ConfigException first) {
            ErrorSearch search = new ErrorSearch(options, first);
            search.filters(search.component(options, Guess.PARSER, Parser.class));
            search.result().errors().forEach(error -> settings.invalid(FILE, error.toString()));
            throw settings.problems().toException();
        }
        return new TableContent(
                "." + type,
                new EventParser(parser, headers, filters, format),
                format,
                partitionColumns(settings, filters.schema(), template, zone));
    }

    private static Settings read(Settings sink) {
        try {
            return Settings.tree(
                    YamlReader.read(sink.file(FILE.key()).toPath()),
                    sink.registry(),
                    warning -> sink.warn(FILE, "has a flaw: " + warning));
        } catch (ConfigException e) {
            throw sink.invalid(FILE, Failures.describe(e));
        }
    }

    private static String codecName(Settings settings, String type, Setting<Codec> setting) {
        List<Codec> known = Codec.Family.valueOf(type.toUpperCase(Locale.ROOT)).codecs();
        if (!known.contains(settings.get(setting))) {
            throw settings.invalid(setting, "this file type has " + known);
        }
        return settings.get(setting).name();
    }

    private static PartitionColumns partitionColumns(Settings settings, Schema schema, String template, ZoneId zone) {
        List<String> times = schema.fields().stream()
                .filter(field -> field.type() == ColumnType.TIMESTAMP)
                .map(Field::name)
                .toList();
        Optional<String> time =
                settings.find(TIME_COLUMN).or(() -> times.stream().findFirst());
        if (time.isPresent() && !times.contains(time.get())) {
            throw settings.invalid(TIME_COLUMN, "the timestamp columns are " + times);
        }
        List<String> named = PathTemplate.headersIn(template);
        named.stream()
                .filter(name -> !schema.names().contains(name)
                        && !Spelling.hint(name, schema.names()).isEmpty())
                .forEach(name -> settings.warn(
                        FILE,
                        "has no column " + name + ", so the path takes a header of that name"
                                + Spelling.hint(name, schema.names())));
        return new PartitionColumns(schema, named, time.map(schema::indexOf).orElse(-1), zone);
    }

    @Override
    public boolean isTruncatable() {
        return false;
    }

    @Override
    public SinkWriter writer(FileSet files, RollPolicy policy) {
        return new TableWriter(files, this, policy);
    }

    @Override
    public List<String> preview(Batch events, Context context, Function<TemplateValues, List<String>> places)
            throws IOException {
        EventRows rows = parser.parse(events);
        if (rows.rejects().isPresent()) {
            rows.rejects().get().deadLetter(context);
        }
        Table table = new Table(
                partitionBy.schema(),
                IntStream.range(0, rows.page().size())
                        .mapToObj(rows.page()::values)
                        .toList());
        return Stream.concat(table.horizontal().lines(), places.apply(partitionBy.valuesOf(rows)).stream())
                .toList();
    }
}
