package dev.millrace.records.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.records.Rows;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonRecordsTest {
    private static final String IDS = "{type: json, columns: [{name: id, type: long}]}";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"id\":",
                "{\"id\":1,",
                "{\"id\":1",
                "{\"id\":\"1",
                "{\"id\" 1}",
                "id=1",
                "{\"id\":99999999999999999999}",
                "{\"id\":1.5}",
                "{\"id\":[1]}"
            })
    void aBrokenLineCostsOnlyItself(String broken) throws IOException {
        Rows rows = Rows.parse(IDS, "{\"id\":1}\n" + broken + "\n{\"id\":2}\n{\"id\":\"3\"}");
        assertThat(rows.texts()).containsExactly("1", "2", "3");
        assertThat(rows.rejected()).singleElement().asString().startsWith("in:2: ");
    }

    /** Such strings are not read by Jackson, so a small record is the model. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "plain",
                "서울 \uD83D\uDE00",
                "a\\n\\\"b\\\\",
                "\\u00e9\\ud83d\\ude00\\/",
                "half \\ud83d",
                "bad \\q",
                "short \\u12",
                "raw\ttab",
                "open\\"
            })
    void theStringsOfALargeRecordAreReadAsThoseOfASmallOne(String string) throws IOException {
        String parser = "{type: jsonl, columns: [{name: s, type: string}, {name: j, type: json}]}";
        String members = "\"j\": [\"" + string + "\"], \"s\": \"" + string + "\"}";
        Rows small = Rows.parse(parser, "{}\n{" + members);
        Rows large = Rows.parse(parser, "{}\n{\"pad\": \"" + "x".repeat(64 << 10) + "\", " + members);
        assertThat(large.values()).isEqualTo(small.values());
        assertThat(large.rejected()).hasSameSizeAs(small.rejected());
    }

    @Test
    void oneLargeArrayIsReadInPiecesAndACutOneIsNoticed() throws IOException {
        String array = IntStream.range(0, 50_000)
                .mapToObj(id -> "  {\n    \"id\": " + id + ", \"s\": \"]}\\\"\"\n  }")
                .collect(Collectors.joining(",\n", "[\n", "\n"));
        assertThat(Rows.parse(IDS, array + "]").values()).hasSize(50_000).endsWith(List.of(49_999L));
        assertThat(Rows.parse(IDS, array + "]").rejected()).isEmpty();
        assertThat(Rows.parse(IDS, array).rejected()).singleElement().asString().contains("ends inside an array");
    }

    @Test
    void aBadItemBelowTheRootCostsOnlyItself() throws IOException {
        Rows rows = Rows.parse(
                "{type: json, root: /a/0, columns: [{name: id, type: long}]}",
                "{\"a\":[{\"id\":0}]} {\"a\":[[{\"id\":1},\n\"x\",{\"id\":2}]]}\n{}");
        assertThat(rows.texts()).containsExactly("0", "1", "2");
        assertThat(rows.rejected()).map(reason -> reason.substring(0, 5)).containsExactly("in:2:", "in:3:");
    }

    @Test
    void whatPeopleLeaveInJsonIsRead() throws IOException {
        Rows rows = Rows.parse(
                "{type: json, columns: [{name: a, type: double}, {name: b, type: json}]}",
                "```json\n// export\n{\"a\": NaN, \"b\": [-Infinity,],}\n```");
        assertThat(rows.texts()).containsExactly("NaN|[\"-Infinity\"]");
        assertThat(rows.rejected()).isEmpty();
    }

    @Test
    void numbersKeepTheirDigits() throws IOException {
        assertThat(Rows.parse(
                                "type: json",
                                "{\"a\": [1.10, 1e2, 12345678901234567.89, 99999999999999999999, \"\\ud83d\\ude00\"]}")
                        .texts())
                .containsExactly("{\"a\":[1.1,100.0,12345678901234567.89,99999999999999999999,\"😀\"]}");
    }

    @Test
    void invalidEscapesCanBeMendedAndDeepNestingIsRefused() throws IOException {
        assertThat(Rows.parse("{type: json, invalid_string_escapes: UNESCAPE}", "{\"a\":\"\\q\\\\q\"}")
                        .texts())
                .containsExactly("{\"a\":\"q\\\\q\"}");
        assertThat(Rows.parse("type: json", "{\"a\":" + "[".repeat(100_000) + "]".repeat(100_000) + "}")
                        .rejected())
                .singleElement()
                .asString()
                .contains("nesting");
    }

    @Test
    void stringsCanBeEmbeddedAndObjectsExploded() throws IOException {
        assertThat(Rows.parse(
                                "{type: csv, delimiter: ';', columns: [{name: a, type: json}, {name: b, type: string}]}",
                                "{\"x\":1};[1, 2]\n{};")
                        .format("{type: fast_jsonl, explode_json_columns: [a], json_columns: [b]}"))
                .asString(UTF_8)
                .isEqualTo("{\"x\":1,\"b\":[1,2]}\n{\"b\":null}\n");
    }

    @Test
    void aScalarInAnArrayOnOneLineCostsOnlyItself() throws IOException {
        Rows rows = Rows.parse(IDS, "[{\"id\":1},7,\"a,]\",{\"id\":2}]");

        assertThat(rows.texts()).containsExactly("1", "2");
        assertThat(rows.rejected()).hasSize(2);
    }
}
