package dev.millrace.tables;

import dev.millrace.api.Failures;
import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Schema;
import dev.millrace.records.FilterChain;
import dev.millrace.records.config.ErrorSearch;
import dev.millrace.records.config.Liquid;
import dev.millrace.records.config.YamlReader;
import dev.millrace.records.guess.Guess;
import dev.millrace.records.text.ColumnTypes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A sink's records file, checked: how its events become rows. */
public record RecordsFile(Settings options, Parser parser, HeaderColumns headers, FilterChain filters) {
    /** Makes something of a file that has been read. Its errors count as errors in the file. */
    public interface Use<T> {
        T apply(RecordsFile records) throws IOException;
    }

    /** Declares the key that names the file. */
    public static Setting<String> setting(String about) {
        return Setting.text("records", about).namingFiles((settings, key) -> Liquid.withIncludes(settings.file(key)));
    }

    /** Reads the file that a sink's settings name. It may have some more keys than those of every records file. */
    public static <T> T read(Settings sink, Setting<String> file, List<Setting<?>> more, Use<T> use) {
        if (!sink.isSet(file)) {
            throw sink.invalid(file, "is required for a table; millrace guess -f CONFIG -o FILE.yml can write it");
        }
        Settings options = parse(sink, file);
        try {
            options.check(Stream.concat(
                            Stream.of(Guess.PARSER.required(), HeaderColumns.SETTING, FilterChain.FILTERS),
                            more.stream())
                    .toList());
            return use.apply(of(options));
        } catch (IOException e) {
            throw sink.invalid(file, Failures.describe(e));
        } catch (ConfigException first) {
            ErrorSearch search = new ErrorSearch(options, first);
            search.filters(search.component(options, Guess.PARSER, Parser.class));
            search.result().errors().forEach(error -> sink.invalid(file, error.toString()));
            throw sink.problems().toException();
        }
    }

    private static Settings parse(Settings sink, Setting<String> file) {
        try {
            return Settings.tree(
                    YamlReader.read(sink.file(file.key()).toPath()),
                    sink.registry(),
                    warning -> sink.warn(file, "has a flaw: " + warning));
        } catch (ConfigException e) {
            throw sink.invalid(file, Failures.describe(e));
        }
    }

    private static RecordsFile of(Settings options) throws IOException {
        Parser parser = options.section(Guess.PARSER).create(Parser.class);
        if (parser.recordReader().isEmpty()) {
            throw options.invalid(
                    Guess.PARSER,
                    "events can be read by csv, json, jsonl or regex, as UTF-8, or by avro with a schema_registry");
        }
        HeaderColumns headers = HeaderColumns.of(options, parser.schema());
        FilterChain filters = FilterChain.bind(options, headers.after(parser.schema()));
        if (filters.isOrdered()) {
            throw options.invalid(
                    FilterChain.FILTERS, "a filter that keeps state between rows cannot be replayed after a crash");
        }
        return new RecordsFile(options, parser, headers, filters);
    }

    /** Returns the columns that the filters leave. */
    public Schema schema() {
        return filters.schema();
    }

    public EventParser eventParser(Formatter.Format format) {
        return new EventParser(parser, headers, filters, format);
    }

    /** Returns these records as if their parser listed some more columns. */
    public RecordsFile withColumns(List<Field> more) throws IOException {
        Data given = Data.of(options.section(Guess.PARSER).node().plain());
        List<Map<String, ?>> columns = new ArrayList<>();
        given.list("columns").forEach(column -> columns.add(column.values()));
        more.forEach(field -> columns.add(ColumnTypes.entry(field)));
        return of(options.withValues(
                Map.of(Guess.PARSER.key(), given.with("columns", columns).values())));
    }
}
