package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Output;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarOutputStream;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hosts Embulk's released standard plugins, and a plugin in a gem that misbehaves on demand. */
class EmbulkPluginsIT extends Commands {
    private static final Path REPOSITORY = Path.of(System.getProperty("maven.repository"));

    private static final String CSV = """
            {type: csv, skip_header_lines: 1, columns: [{name: id, type: long}, {name: name, type: string},
              {name: at, type: timestamp, format: '%Y-%m-%d %H:%M:%S.%N'}, {name: doc, type: json}, {name: x, type: double}]}""";

    private static final String ROWS = """
            id,name,at,doc,x
            1,"Kim, 서울",2024-02-29 12:00:00.123456789,"{""k"":[1,2.5,null]}",0.5
            2,,,,
            """;

    /** Writes an {@code embulk.properties} that puts Embulk's plugins, given as CATEGORY.NAME:VERSION, in place of ours. */
    private void host(String... plugins) throws IOException {
        put(
                ".embulk/embulk.properties",
                "m2_repo=" + REPOSITORY + "\n"
                        + Stream.of(plugins)
                                .map(plugin -> plugin.replaceFirst(
                                        "(\\w+)\\.(\\w+):(.*)", "plugins.$1.$2=maven:org.embulk:$2:$3\n"))
                                .collect(Collectors.joining()));
    }

    private void putGzip(String name, String text) throws IOException {
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(home.resolve(name)))) {
            out.write(text.getBytes(UTF_8));
        }
    }

    private void installGem() throws IOException {
        String gem = ".embulk/lib/gems/gems/embulk-input-counting-";
        String script = """
                Embulk::JavaPlugin.register_input(
                  "counting", "%s",
                  File.expand_path('../../../../classpath', __FILE__))
                """;
        put(gem + "0.9.0/lib/embulk/input/counting.rb", script.replace("%s", "an.OlderVersion"));
        put(gem + "0.10.0/lib/embulk/input/counting.rb", script.replace("%s", CountingPlugin.class.getName()));
        Path jar = Files.createDirectory(home.resolve(gem + "0.10.0/classpath")).resolve("counting.jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
                InputStream in = CountingPlugin.class.getResourceAsStream("CountingPlugin.class")) {
            out.putNextEntry(new ZipEntry("dev/millrace/cli/CountingPlugin.class"));
            in.transferTo(out);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "input.file:0.11.1 decoder.gzip:0.11.1 parser.csv:0.11.6 filter.rename:0.11.1 filter.remove_columns:0.11.1 formatter.csv:0.11.2 encoder.gzip:0.11.1 output.file:0.11.1",
                "input.file:0.11.1 parser.csv:0.11.6 filter.remove_columns:0.11.1 encoder.gzip:0.11.1",
                "decoder.gzip:0.11.1 filter.rename:0.11.1 formatter.csv:0.11.2",
                "output.file:0.11.1"
            })
    void hostedAndBuiltInComponentsMixFreely(String plugins) throws Exception {
        host(plugins.split(" ", -1));
        putGzip("in_1.gz", ROWS + "3,more,,,\n".repeat(10_000));
        Files.createDirectory(home.resolve("out"));
        put("config.yml", "in: {type: file, path_prefix: in_, decoders: [{type: gzip}], parser: " + CSV + "}\n" + """
                filters: [{type: rename, columns: {id: key}}, {type: remove_columns, remove: [x]}]
                out: {type: file, path_prefix: out/p, file_ext: csv.gz, encoders: [{type: gzip}],
                  formatter: {type: csv, newline: LF, default_timestamp_format: '%F %T.%9N'}}
                """);

        assertThat(succeed("run config.yml -c diff.yml"))
                .contains("10,002 written")
                .doesNotContain("Millrace's own");

        assertThat(Output.local(home.resolve("out")).finishedLines())
                .hasSize(10_003)
                .startsWith(
                        "key,name,at,doc",
                        "1,\"Kim, 서울\",2024-02-29 12:00:00.123456789,\"{\"\"k\"\":[1,2.5,null]}\"",
                        "2,,,")
                .endsWith("3,more,,");
        assertThat(home.resolve("diff.yml")).content().contains("last_path: in_1.gz");
    }

    @Test
    void rowsPassFromAnInputPluginToAnOutputPlugin() throws Exception {
        put("config.yml", """
                in: {type: {source: maven, group: org.embulk, name: config, version: 0.11.2},
                  columns: [{name: a, type: boolean}, {name: b, type: json}], values: [[[true, {k: [é]}]], [[null, null]]]}
                out: {type: {source: maven, group: org.embulk, name: stdout, version: 0.11.1}}
                """);
        assertThat(succeed("-X m2_repo=" + REPOSITORY + " run config.yml"))
                .contains("true,{\"k\":[\"é\"]}\n")
                .doesNotContain("Millrace's own");
    }

    @Test
    void aGuessPluginIsAskedUntilItKnowsTheFormat() throws Exception {
        host("input.file:0.11.1");
        putGzip("in_1.gz", "id;name\n1;a\n2;b\n3;c\n");
        put("seed.yml", "in: {type: file, path_prefix: in_}\nout: {type: stdout}");
        succeed("guess -Xplugins.guess.theirs=maven:org.embulk:csv:0.11.6 -g theirs seed.yml -o config.yml");
        assertThat(home.resolve("config.yml")).content().contains("gzip", "allow_extra_columns");
        assertThat(succeed("preview config.yml")).contains("id:long", "name:string");
    }

    @Test
    void everyRowThatAPluginDropsIsLoggedAndItsErrorsHaveTheirExitStatus() throws Exception {
        host("parser.csv:0.11.6");
        put("in_1", ROWS + "three,,,,\n".repeat(20));
        String config = "in: {type: file, path_prefix: in_, parser: " + CSV + "}\nout: {type: 'null'}";
        put("config.yml", config);
        assertThat(succeed("run config.yml").lines().filter(line -> line.contains("Skipped line")))
                .hasSize(20);
        put("config.yml", config.replace("skip_header", "stop_on_invalid_record: true, skip_header"));
        assertThat(expect(65, "run config.yml"))
                .contains("the parser plugin csv cannot read its data", "in_1:4")
                .doesNotContain("\tat ");
        put("config.yml", config.replace("columns:", "colums:"));
        assertThat(expect(78, "run config.yml"))
                .contains("config.yml:1: error: the parser plugin csv refuses its options");
    }

    @Test
    void aMissingPluginIsInstalledAsItsErrorSays() throws Exception {
        put("in_1", "{\"a\": 1}\n");
        put("config.yml", "in: {type: file, path_prefix: in_, parser: {type: theirs}}\nout: {type: stdout}");
        assertThat(expect(78, "run config.yml")).contains("millrace install GROUP:embulk-parser-theirs:VERSION");
        put("custom/embulk.properties", "plugins.parser.theirs=maven:org.embulk:json:0.11.2");
        assertThat(expect(78, "run config.yml -X embulk_home=custom"))
                .contains("millrace install org.embulk:embulk-parser-json:0.11.2");

        String install =
                "-X embulk_home=custom install --repository " + REPOSITORY.toUri() + " org.embulk:embulk-parser-json:";
        assertThat(expect(1, install + "0.0.1")).contains("embulk-parser-json").doesNotContain("\tat ");
        assertThat(succeed(install + "0.11.2")).contains("plugins.parser.json=maven:org.embulk:json:0.11.2");
        assertThat(succeed("run config.yml -X embulk_home=custom")).contains("{\"a\":1}");
    }

    @Test
    void theJarOfTheNewestGemRunsWithItsDiffItsPreviewAndItsCleanup() throws Exception {
        installGem();
        put("config.yml", "in: {type: counting}\nout: {type: stdout}");
        assertThat(succeed("preview config.yml")).contains("preview").doesNotContain("cleanup");
        assertThat(succeed("guess config.yml")).contains("rows: 7");
        assertThat(succeed("run config.yml -c diff.yml"))
                .contains("1,run\n2,run\n3,run\n4,run\n", "cleanup after 2 tasks");
        assertThat(succeed("run config.yml -c diff.yml")).contains("5,run\n").doesNotContain("4,run");
        put("config.yml", "in: {type: counting, password: hunter22}\nout: {type: stdout}");
        assertThat(expect(1, "run -l debug config.yml"))
                .contains("cannot log in with ***")
                .doesNotContain("hunter22");
    }

    @Test
    void aPluginThatSwallowsAFailureCannotMakeTheRunSucceed() throws Exception {
        installGem();
        put("config.yml", """
                in: {type: counting, rows: 100000}
                filters: [{type: typecast, columns: [{name: text, type: long}], stop_on_invalid_record: true}]
                out: {type: 'null'}
                """);
        assertThat(expect(65, "run config.yml -c diff.yml")).contains("the plugin carries on", "cleanup after 0 tasks");
        assertThat(home.resolve("diff.yml")).doesNotExist();
    }

    @Test
    void aCrashBeforeThePluginGivesItsDiffIsNotFollowedByASilentRepeat() throws Exception {
        installGem();
        put(
                "config.yml",
                "in: {type: counting, halt: true}\nout: {type: file, path_prefix: out/p, file_ext: csv, formatter: {type: jsonl}}");
        expect(9, "run config.yml -c diff.yml");
        assertThat(expect(1, "run config.yml -c diff.yml")).contains("input plugin's commit", "millrace cleanup");
        assertThat(Output.local(home.resolve("out")).finishedLines()).hasSize(4);
    }
}
