package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.Database;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The loader's options, messages and plugins work on Spark as they do locally. */
class SparkRunIT extends SparkLoads {
    private static final String IN =
            "in: {type: file, path_prefix: in/, parser: {type: csv, columns: [{name: id, type: long}, {name: v, type: string}]}}\n";
    private static final String OUT =
            "out: {type: file, path_prefix: out/p, file_ext: csv, formatter: {type: csv, header_line: false, newline: LF}}";

    /** Puts a file of 40,000 rows, in which line 30,000 is bad, and 50 files of one row. */
    private void putFiles() throws IOException {
        put(
                "in/a",
                IntStream.rangeClosed(1, 40_000)
                        .mapToObj(line -> (line == 30_000 ? "private" : line) + ",value\n")
                        .collect(Collectors.joining()));
        Files.setLastModifiedTime(home.resolve("in/a"), FileTime.fromMillis(1_000_000));
        for (int file = 0; file < 50; file++) {
            put("in/b" + file, "-" + file + ",small\n");
        }
    }

    @Test
    void aBadRowFailsTheRunByItsLineAndTheRunResumes() throws Exception {
        putFiles();
        put("in/c", "bad,row\n");
        put("in/a", Files.readString(home.resolve("in/a")).replace("private", "30000"));
        put("config.yml", IN + OUT + exec(""));
        assertThat(expect(65, "run config.yml -r state"))
                .contains("in/c:1: column id")
                .doesNotContain("\tat ");
        assertThat(LocalFiles.list(home.resolve("out")))
                .noneMatch(file -> file.toString().endsWith(".csv"));

        put("in/c", "0,mended\n");
        assertThat(succeed("run config.yml -r state"))
                .containsPattern("Resuming with [1-9]")
                .contains("40,051 written");
        assertThat(Output.local(home.resolve("out")).finishedLines())
                .hasSize(40_051)
                .doesNotHaveDuplicates();
    }

    @Test
    void rejectsAreGatheredAndTheDiffServesALocalRun() throws Exception {
        version = "3.5";
        putFiles();
        String lenient = IN.replace("type: csv,", "type: csv, stop_on_invalid_record: false,") + OUT;
        put("config.yml", lenient + exec("reject_dir: rejects,"));

        assertThat(succeed("run config.yml -c diff.yml"))
                .contains("Running on Spark 3.5", "40,050 rows read, 40,049 written, 1 rejected");

        assertThat(LocalFiles.list(home.resolve("out"))).hasSizeBetween(5, 8);
        assertThat(LocalFiles.list(home.resolve("rejects")))
                .singleElement()
                .satisfies(file ->
                        assertThat(file).content().contains("\"file\":\"in/a\",\"line\":30000", "private,value"));
        assertThat(sparksRecords().contains("private,value")).isFalse();
        assertThat(succeed("run config.yml -c diff.yml"))
                .contains("0 rows read")
                .doesNotContain("Spark");
        Files.writeString(home.resolve("in/a"), "40001,appended\n", StandardOpenOption.APPEND);
        put("config.yml", lenient);
        assertThat(succeed("run config.yml -c diff.yml")).contains("1 written");
    }

    @Test
    void rubyAndEmbulkPluginsGetTheTaskOfOneTransaction() throws Exception {
        put("lib/embulk/input/numbers.rb", """
                class Numbers < Embulk::InputPlugin
                  Embulk::Plugin.register_input("numbers", self)
                  def self.transaction(config)
                    reports = yield({ "salt" => rand(1 << 60) }, [Embulk::Column.new(0, "n", :long), Embulk::Column.new(1, "salt", :long)], 6)
                    { "tasks" => reports.sum { |report| report["one"] } }
                  end
                  def run
                    page_builder.add([index, task["salt"]])
                    page_builder.finish
                    { "one" => 1 }
                  end
                end
                """);
        put("config.yml", """
                in: {type: numbers}
                filters:
                - {type: eval, eval_columns: [{n: value * 10}]}
                - {type: {source: maven, group: org.embulk, name: rename, version: 0.11.1}, columns: {n: tens}}
                out: {type: file, path_prefix: out/p, file_ext: jsonl, formatter: {type: jsonl}}
                """ + exec(""));

        assertThat(succeed("run config.yml -I lib -c diff.yml -X m2_repo=" + System.getProperty("maven.repository")))
                .doesNotContain("Millrace's own");

        List<String> rows = Output.local(home.resolve("out")).finishedLines();
        assertThat(rows).hasSize(6).last().asString().startsWith("{\"tens\":50,");
        assertThat(rows.stream().map(row -> row.substring(row.indexOf(','))).distinct())
                .hasSize(1);
        assertThat(home.resolve("diff.yml")).content().contains("tasks: 6");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            in: {type: stdin, parser: {type: json}} | out: {type: 'null'} | {type: spark} | this input cannot run on a cluster
            in: {type: file, path_prefix: in, parser: {type: json}} | out: {type: stdout} | {type: spark} | this output cannot run on a cluster
            in: {type: file, path_prefix: in, parser: {type: json}} | out: {type: 'null'} | {type: spark, conf: {spark.master: yarn}} | write file:// if every worker
            in: {type: file, path_prefix: in, parser: {type: json}} | out: {type: 'null'} | {type: spark, conf: {master: yarn}} | Spark would ignore master
            in: {type: file, path_prefix: in, parser: {type: json}} | out: {type: 'null'} | {type: mapreduce} | write one of local, spark
            """)
    void whatCannotRunIsRefusedBeforeSparkStarts(String in, String out, String exec, String message) throws Exception {
        put("config.yml", in + "\n" + out + "\nexec: " + exec);
        assertThat(expect(78, "run config.yml")).contains(message);
        assertThat(home.resolve("events")).isEmptyDirectory();
    }

    @Test
    void aSparkThatCannotStartGivesItsReasonWithoutSecrets() throws Exception {
        putFiles();
        conf.putAll(Map.of("spark.master", "local-hunter22", "spark.my.password", "hunter22"));
        put("config.yml", IN + OUT + exec(""));
        assertThat(expect(1, "run config.yml"))
                .contains("Spark's driver ended", "local-***")
                .doesNotContain("hunter22", "\tat ");
    }

    @Test
    void aFileInputPluginFeedsKafkaFromBothExecutors() throws Exception {
        for (int file = 0; file < 8; file++) {
            put("in/" + file, file + ",value\n");
        }
        String topic = KafkaBroker.shared().newTopic(1);
        put(
                "config.yml",
                IN.replace(
                                "type: file, path_prefix: in/",
                                "type: {source: maven, group: org.embulk, name: file, version: 0.11.1}, path_prefix: "
                                        + home + "/in/")
                        + "out: {type: kafka, brokers: ['"
                        + KafkaBroker.shared().address() + "'], topic: " + topic + "}" + exec(""));

        assertThat(succeed("run config.yml -c diff.yml -X m2_repo=" + System.getProperty("maven.repository")))
                .contains("8 written")
                .doesNotContain("Millrace's own");

        assertThat(KafkaBroker.shared().records(topic)).hasSize(8);
        assertThat(home.resolve("diff.yml")).content().contains("in/7");
    }

    @Test
    void aJdbcDriverIsShippedAndFeedsAnOutputPlugin() throws Exception {
        version = "3.5";
        Database.Fresh database = Database.POSTGRESQL.fresh();
        Files.copy(Path.of("target/lib/postgresql.jar"), home.resolve("driver.jar"));
        Files.createDirectory(home.resolve("out"));
        put("config.yml", """
            in: {type: jdbc, driver_path: driver.jar, driver_class: org.postgresql.Driver, user: postgres,
              url: 'jdbc:postgresql://127.0.0.1:%d/%s', query: 'SELECT generate_series(1, 3) AS n'}
            out: {type: {source: maven, group: org.embulk, name: file, version: 0.11.1}, path_prefix: %s/out/p, file_ext: jsonl, formatter: {type: jsonl}}
            """.formatted(database.port(), database.name(), home) + exec(""));

        assertThat(succeed("run config.yml -X m2_repo=" + System.getProperty("maven.repository")))
                .doesNotContain("Millrace's own");

        assertThat(Output.local(home.resolve("out")).finishedLines())
                .containsExactly("{\"n\":1}", "{\"n\":2}", "{\"n\":3}");
    }
}
