package dev.millrace.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Filter;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadRow;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageFiller;
import dev.millrace.api.page.PageWriter;
import dev.millrace.api.page.Schema;
import dev.millrace.records.config.YamlReader;
import dev.millrace.records.typed.TypedParser;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs components from YAML, without a loader around them. */
public final class Rows {
    private static final Registry REGISTRY = Registry.load();

    private final List<Page> pages = new ArrayList<>();
    private final Schema schema;

    private Rows(Schema schema) {
        this.schema = schema;
    }

    public static Settings options(String yaml) {
        return Settings.tree(YamlReader.parse(yaml, Origin.of("test.yml")), REGISTRY, warning -> {
            throw new AssertionError(warning.toString());
        });
    }

    public static Rows parse(String parser, String text) throws IOException {
        return parse(options(parser), text.getBytes(UTF_8));
    }

    public static Rows parse(Settings options, byte[] bytes) throws IOException {
        Parser parser = options.create(Parser.class);
        if (parser instanceof TypedParser typed && typed.takesColumnsFromFiles()) {
            typed.expect(typed.schemaOf(new ByteArrayInputStream(bytes), "in"));
        }
        Rows rows = new Rows(parser.schema());
        parser.read(new ByteArrayInputStream(bytes), "in", piece -> rows.pages.add(piece.read()));
        return rows;
    }

    public static Rows of(Schema schema, List<List<Object>> values) throws IOException {
        Rows rows = new Rows(schema);
        PageFiller filler = new PageFiller(schema, "in", piece -> rows.pages.add(piece.read()));
        for (List<Object> row : values) {
            filler.add((column, cells, index) -> cells.set(index, row.get(column)));
        }
        filler.flush();
        return rows;
    }

    public Rows filter(String filter) throws IOException {
        Filter.Stage stage = options(filter).create(Filter.class).bind(schema);
        Rows result = new Rows(stage.schema());
        for (Page page : pages) {
            result.pages.add(stage.apply(page));
        }
        return result;
    }

    public byte[] format(String formatter, Compression... encoders) throws IOException {
        Bytes out = new Bytes(0);
        PageWriter writer = options(formatter)
                .create(Formatter.class)
                .bind(schema)
                .open(out, Stream.of(encoders).reduce(Compressions::nest).orElse(Compression.NONE));
        for (Page page : pages) {
            writer.encode(page).write();
        }
        writer.finish();
        return out.toArray();
    }

    public String text(String formatter) throws IOException {
        return new String(format(formatter), UTF_8);
    }

    public List<String> types() {
        return schema.fields().stream().map(Field::typeName).toList();
    }

    public List<String> names() {
        return schema.names();
    }

    public List<List<Object>> values() {
        return pages.stream()
                .flatMap(page -> IntStream.range(0, page.size()).mapToObj(page::values))
                .toList();
    }

    /** Each row as its values with bars between them. */
    public List<String> texts() {
        return values().stream()
                .map(row -> row.stream().map(String::valueOf).collect(Collectors.joining("|")))
                .toList();
    }

    public List<String> rejected() {
        return pages.stream()
                .flatMap(page -> page.rejected().stream())
                .map(BadRow::toString)
                .toList();
    }
}
