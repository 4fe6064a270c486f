package dev.millrace.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.Page;
import dev.millrace.records.config.YamlReader;
import dev.millrace.testkit.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A file that is split gives the same rows, rejected rows, line numbers and diff as one that is read whole. */
class SplitTest extends Loads {
    private static final String COLUMNS =
            "columns: [{name: id, type: long}, {name: v, type: string}], stop_on_invalid_record: false";

    /** What the tasks of a plan have given. */
    private record Reading(List<String> rows, String diff) {}

    private int tasks;
    private int rounds;

    private Input input(String parser) throws IOException {
        put(
                "config.yml",
                "in: {type: file, path_prefix: " + folder + "/in, file_name_column: name, parser: " + parser + "}");
        return new LoadConfig(
                        Settings.tree(YamlReader.read(folder.resolve("config.yml")), Registry.load(), warning -> {}))
                .input();
    }

    /** Reads as an executor does, with nothing of the plan's but its tasks and what it shares. */
    private Reading read(String parser, long taskBytes) throws IOException {
        rounds = 0;
        try (Input.Plan plan = input(parser).plan(Input.Purpose.INCREMENTAL_RUN);
                Input.TaskReader reader = input(parser).attach(Input.Purpose.INCREMENTAL_RUN, plan.shared())) {
            plan.split(taskBytes, questions -> {
                rounds++;
                List<Data> answers = new ArrayList<>();
                for (Data question : questions) {
                    answers.add(reader.survey(question));
                }
                return answers;
            });
            List<String> rows = new ArrayList<>();
            List<Data> reports = new ArrayList<>();
            for (Data task : plan.tasks()) {
                reports.add(reader.read(task, piece -> {
                    Page page = piece.read();
                    IntStream.range(0, page.size()).forEach(row -> rows.add(page.line(row) + " " + page.values(row)));
                    page.rejected().forEach(bad -> rows.add(bad.line() + " rejected " + new String(bad.text(), UTF_8)));
                }));
            }
            tasks = reports.size();
            String entry = plan.diff(reports).data("loaded").data("files").text(folder + "/in");
            return new Reading(rows.stream().sorted().toList(), entry.replaceFirst("^(\\S+ \\S+).*", "$1"));
        }
    }

    private void checkSplit(String parser, long taskBytes) throws IOException {
        Files.setLastModifiedTime(folder.resolve("in"), FileTime.fromMillis(1_000_000));
        Reading whole = read(parser, Long.MAX_VALUE);
        assertThat(whole.rows()).isNotEmpty();
        assertThat(whole.diff()).matches("\\d+ \\p{XDigit}{8}");
        Reading split = read(parser, taskBytes);
        assertThat(split.rows()).containsExactlyElementsOf(whole.rows());
        assertThat(split.diff()).isEqualTo(whole.diff());
    }

    static IntStream seeds() {
        return IntStream.range(0, 40);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void csvIsCutOnlyBetweenRecords(int seed) throws IOException {
        Random random = new Random(seed);
        String end = seed % 2 == 0 ? "\n" : "\r\n";
        // Some quoted values hold lines that look like rows, and some rows are broken.
        List<String> values = List.of(
                "plain",
                "é서울",
                "\"a,b\"",
                "\"one~two\"",
                "\"~7,inner~8,\"\"x\"\"~\"",
                "\"~~\"",
                "5\" disk",
                "\"open",
                "\"x\"y",
                "~");
        StringBuilder text =
                new StringBuilder(seed % 3 == 0 ? "\uFEFF" : "").append("v,id").append(end);
        for (int row = 0; row < 400; row++) {
            text.append(values.get(random.nextInt(seed < 20 ? 6 : values.size()))
                            .replace("~", end))
                    .append(',')
                    .append(row)
                    .append(row < 399 || seed % 5 > 0 ? end : "");
        }
        put("in", text.toString());

        checkSplit("{type: csv, skip_header_lines: 1, " + COLUMNS + "}", 200 + random.nextInt(500));

        assertThat(tasks).isGreaterThan(seed < 20 ? 5 : 1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'id':%d,'v':'a\\nb'}\n",
                "{'id':%d,'v':'x'}\r\n{broken\r\n",
                "{\n  'id': %d,\n  'v': {\n'k': [\n{}\n]}\n}\n"
            })
    void jsonIsCutOnlyBetweenValues(String record) throws IOException {
        put(
                "in",
                IntStream.range(0, 300)
                        .mapToObj(record.replace('\'', '"')::formatted)
                        .collect(Collectors.joining()));
        for (int taskBytes = 500; taskBytes < 520; taskBytes++) {
            checkSplit("{type: jsonl, " + COLUMNS + "}", taskBytes);
            assertThat(tasks).isGreaterThan(1);
        }
    }

    @Test
    void anArrayAndAHeaderThatFillTheFirstRangeAreNotCut() throws IOException {
        put("in", "[\n" + "{\"id\": 1},\n".repeat(300) + "{\"id\": 2}]");
        checkSplit("{type: jsonl, " + COLUMNS + "}", 300);
        assertThat(tasks).isOne();
        put("in", "1,a\n".repeat(300));
        checkSplit("{type: csv, skip_header_lines: 200, match_header: false, " + COLUMNS + "}", 300);
        assertThat(tasks).isOne();
    }

    @Test
    void plainLinesNeedOneRound() throws IOException {
        put("in", "1,a\n".repeat(500_000));
        checkSplit("{type: csv, " + COLUMNS + "}", 600_000);
        assertThat(tasks).isEqualTo(4);
        assertThat(rounds).isOne();
    }

    @Test
    void parquetIsCutBetweenRowGroups() throws Exception {
        DuckDb.query("COPY (SELECT range AS id, md5(range::text) AS v FROM range(20480)) TO '" + folder
                + "/in' (FORMAT parquet, ROW_GROUP_SIZE 2048)");
        checkSplit("{type: parquet}", 1000);
        assertThat(tasks).isEqualTo(10);
    }

    @Test
    void aFileThatIsReplacedBetweenTwoRangesFailsTheRun() throws IOException {
        put("in", "1,a\n".repeat(100));
        try (Input.Plan plan = input("{type: csv, " + COLUMNS + "}").plan(Input.Purpose.FULL_RUN)) {
            plan.split(300, questions -> List.of(plan.survey(questions.get(0))));
            put("other", "2,b\n".repeat(100));
            Files.move(folder.resolve("other"), folder.resolve("in"), StandardCopyOption.REPLACE_EXISTING);
            assertThatThrownBy(() -> plan.read(plan.tasks().get(1), piece -> {}))
                    .hasMessageContaining("has changed during the run");
        }
    }
}
