package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.records.json.Json;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a scheduler sees of a load. */
class SchedulerIT extends Commands {
    private static final String PARSER = "parser: {type: csv, columns: [{name: id, type: long}]}";

    private Map<?, ?> report() throws IOException {
        return (Map<?, ?>) Json.parse(Files.readString(home.resolve("report.json")));
    }

    @Test
    void theReportHasTheCountsAndTheFiles() throws Exception {
        put("in/a.csv", "1\nx\n2\n");
        put(
                "config.yml",
                "in: {type: file, path_prefix: in/, " + PARSER.replace("csv,", "csv, stop_on_invalid_record: false,")
                        + "}\n" + "out: {type: file, path_prefix: out/p, file_ext: csv, formatter: {type: csv}}");
        succeed("run config.yml --report report.json");

        Map<?, ?> report = report();
        assertThat(Stream.of("outcome", "exit_status", "rows_read", "rows_written", "rows_rejected")
                        .map(key -> report.get(key).toString()))
                .containsExactly("success", "0", "3", "2", "1");
        assertThat(report.get("input_files")).isEqualTo(List.of("in/a.csv"));
        assertThat(report.get("output_files").toString()).endsWith("out/p000.00.csv]");
        assertThat(home.resolve(report.get("reject_file").toString())).content().contains("\"row\":\"x");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        78 | bad_config  | {type: file, path_prefix: good, parser: {type: cvs}}  | {type: 'null'}
        65 | bad_data    | {type: file, path_prefix: bad, PARSER}                | {type: 'null'}
        65 | bad_data    | {type: file, path_prefix: good, decoders: [{type: gzip}], PARSER} | {type: 'null'}
        65 | bad_data    | {type: file, path_prefix: good, parser: {type: parquet, columns: [{name: id, type: long}]}} | {type: 'null'}
        69 | unreachable | {type: file, path_prefix: good, PARSER} | {type: postgresql, host: 127.0.0.1, port: PORT, user: u, database: d, table: t, mode: insert}
        69 | unreachable | {type: mysql, host: 127.0.0.1, port: PORT, user: u, database: d, table: t} | {type: 'null'}
        69 | unreachable | {type: file, path_prefix: 'hdfs://127.0.0.1:PORT/a', PARSER} | {type: 'null'}
        69 | unreachable | {type: file, path_prefix: good, PARSER} | {type: kafka, brokers: ['127.0.0.1:PORT'], topic: t, other_producer_configs: {max.block.ms: 500}}
        78 | bad_config  | {type: file, path_prefix: 'hdfs://me:s3cret@127.0.0.1:PORT/a', PARSER} | {type: 'null'}
        1  | failure     | {type: command, command: 'exit 3', PARSER} | {type: 'null'}
        """)
    void theStatusTellsWhatIsWrong(int status, String outcome, String in, String out) throws Exception {
        put("good.csv", "1\n");
        put("bad.csv", "1\nx\n");
        put(
                "config.yml",
                ("in: " + in + "\nout: " + out).replace("PARSER", PARSER).replace("PORT", "" + Scratch.port()));

        assertThat(expect(status, "run config.yml --report report.json")).doesNotContain("written", "s3cret", "\tat ");
        assertThat(report().get("outcome")).isEqualTo(outcome);
        assertThat(home.resolve("report.json")).content().contains("\"error\":").doesNotContain("written", "s3cret");
    }

    @Test
    void progressAppearsInALog() throws Exception {
        put(
                "config.yml",
                "in: {type: command, command: 'until [ -e go ]; do sleep 0.1; done; echo 1', " + PARSER
                        + "}\nout: {type: 'null'}");
        try (AgentProcess run = AgentProcess.millrace(home, "run", "config.yml", "--log", "run.log")) {
            try {
                run.untilPrinted("Progress: 0 rows read");
            } finally {
                Files.createFile(home.resolve("go"));
            }
            assertThat(run.awaitEnd()).isZero();
        }
        assertThat(home.resolve("run.log"))
                .content()
                .startsWith("Progress: 0 rows read\n")
                .contains("1 written");
    }

    @ParameterizedTest
    @CsvSource({"config.yml", "./diff.yml", "state.yml"})
    void theReportNeverOverwritesAnotherFileOfTheRun(String report) throws Exception {
        put("good.csv", "1\n");
        put("config.yml", "in: {type: file, path_prefix: good, " + PARSER + "}\nout: {type: 'null'}");
        put("diff.yml", "in: {last_path: good.csv}");

        assertThat(expect(255, "run config.yml -c diff.yml -r state.yml --report " + report))
                .contains("--report");
        assertThat(home.resolve("config.yml")).content().contains("path_prefix");
        assertThat(home.resolve("diff.yml")).content().contains("last_path");
    }
}
