package dev.millrace.sinks.table;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.Spelling;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Schema;
import dev.millrace.api.path.PathTemplate;
import dev.millrace.api.path.TemplateValues;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.sinks.files.Content;
import dev.millrace.sinks.files.RollPolicy;
import dev.millrace.sinks.files.SinkFiles;
import dev.millrace.storage.codec.Codec;
import dev.millrace.tables.EventParser;
import dev.millrace.tables.EventRows;
import dev.millrace.tables.PartitionColumns;
import dev.millrace.tables.RecordsFile;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A sink's records file, checked: how events become rows, and how rows become files. */
public record TableContent(String extension, EventParser parser, Formatter.Format format, PartitionColumns partitionBy)
        implements Content {
    public static final Setting<String> FILE = RecordsFile.setting(
            "For Parquet and Avro: a YAML file with the loader's `parser` and `filters`, beside the config or in the working folder.");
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
        Map<String, String> formatter =
                settings.isSet(codec) ? Map.of("codec", codecName(settings, type, codec)) : Map.of();
        record Bound(RecordsFile records, Formatter.Format format) {}
        Bound bound = RecordsFile.read(settings, FILE, List.of(FORMATTER), records -> {
            Settings options = records.options();
            if (!options.section(FORMATTER).find(Settings.TYPE).orElse(type).equals(type)) {
                throw options.invalid(FORMATTER, "the sink's hdfs.fileType chooses the formatter; leave its type out");
            }
            return new Bound(
                    records,
                    options.section(FORMATTER)
                            .withDefaults(Map.of(Settings.TYPE.key(), type))
                            .withDefaults(formatter)
                            .create(Formatter.class)
                            .bind(records.schema()));
        });
        return new TableContent(
                "." + type,
                bound.records().eventParser(bound.format()),
                bound.format(),
                partitionColumns(settings, bound.records().schema(), template, zone));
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
    public SinkWriter writer(SinkFiles files, RollPolicy policy) {
        return new TableWriter(files, this, policy);
    }

    @Override
    public List<String> preview(Batch events, Context context, Function<TemplateValues, List<String>> places)
            throws IOException {
        EventRows rows = parser.parse(events);
        return Stream.concat(
                        rows.preview(partitionBy.schema(), context), places.apply(partitionBy.valuesOf(rows)).stream())
                .toList();
    }
}
