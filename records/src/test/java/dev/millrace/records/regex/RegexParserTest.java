package dev.millrace.records.regex;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.records.Rows;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class RegexParserTest {
    @Test
    void groupsAreFoundAfterCharactersOfEveryLength() throws IOException {
        String parser =
                "{type: regex, pattern: '(?<a>[^ ]*) (?<b>.*)', columns: [{name: a, type: string}, {name: b, type: string}]}";
        assertThat(Rows.parse(parser, "é서\uD83D\uDE00x \uD83D\uDE00울y\n").texts())
                .containsExactly("é서\uD83D\uDE00x|\uD83D\uDE00울y");
    }

    @Test
    void aWebLogNeedsOnlyThePatternsName() throws IOException {
        String start = "203.0.113.9 - - [05/Mar/2024:07:08:09 +0900] ";
        Rows rows = Rows.parse(
                "{type: regex, pattern: combined}",
                start + "\"GET /é?a=\\\"b c HTTP/1.1\" 200 512 \"-\" \"curl/8\"\r\n\r\n" + start
                        + "\"-\" 408 - \"-\" \"-\" 0.3\nnoise\n" + start + "\"GET /" + "x".repeat(100_000)
                        + "\" 414 0 \"\" \"\"");
        assertThat(rows.texts())
                .hasSize(3)
                .startsWith(
                        "203.0.113.9|null|null|2024-03-04T22:08:09Z|GET|/é?a=\\\"b c|HTTP/1.1|200|512|null|curl/8|null",
                        "203.0.113.9|null|null|2024-03-04T22:08:09Z|null|null|null|408|null|null|null|0.3");
        assertThat(rows.rejected()).containsExactly("in:4: \"noise\" does not match the pattern");
    }

    @Test
    void groupsMayHaveAnyWordAsTheirName() throws IOException {
        Rows rows = Rows.parse(
                "{type: regex, pattern: '(?P<q_1>[x])(?<took_ms>\\d+)\\k<q_1>(?<!y)', columns: [{name: took_ms, type: long}]}",
                "x12x\n");
        assertThat(rows.values()).containsExactly(List.of(12L));
        assertThatThrownBy(() ->
                        Rows.parse("{type: regex, pattern: '(?<level>.)', columns: [{name: levl, type: long}]}", ""))
                .hasMessageContainingAll("test.yml:1", "no group named levl", "level");
    }

    @Test
    void endlessBacktrackingCostsOneRow() throws IOException {
        Rows rows = Rows.parse(
                "{type: regex, pattern: '^(?<all>(.*a){12})b'}", "a".repeat(60) + "\n" + "a".repeat(12) + "b\n");
        assertThat(rows.rejected()).singleElement().asString().contains("backtrack");
        assertThat(rows.texts()).containsExactly("a".repeat(12));
    }
}
