package dev.millrace.records.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.records.Rows;
import java.io.IOException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpandJsonTest {
    private static Rows rows(String... documents) throws IOException {
        return Rows.parse(
                "{type: csv, delimiter: ';', quote: null, escape: null, columns: [{name: id, type: long}, {name: doc, type: string}, {name: end, type: string}]}",
                Stream.of(documents).map(document -> "1;" + document + ";z\n").collect(Collectors.joining()));
    }

    private static String expand(String columns, String more) {
        return "{type: expand_json, json_column_name: doc, expanded_columns: [" + columns + "]" + more + "}";
    }

    @Test
    void theNewColumnsTakeThePlaceOfTheJson() throws IOException {
        Rows rows = rows(
                        "{\"n\": \"9007199254740993\", \"u\": {\"at\": \"2024-03-05\", \"tags\": [\"\\u00e9\", {\"k\": 1}]}}",
                        "{\"u\": 7}",
                        "",
                        " ",
                        "null")
                .filter(expand(
                        "{name: n, type: long}, {name: u.at, type: timestamp, format: '%F'}, {name: 'u.tags[0]', type: string}, {name: 'u.tags[1]', type: json}",
                        ", default_timezone: Asia/Seoul"));

        assertThat(rows.names()).containsExactly("id", "n", "u.at", "u.tags[0]", "u.tags[1]", "end");
        assertThat(rows.texts()).hasSize(5).startsWith("1|9007199254740993|2024-03-04T15:00:00Z|é|{\"k\":1}|z");
        assertThat(rows.texts().subList(1, 5)).containsOnly("1|null|null|null|null|z");
    }

    @Test
    void aRootLeadsInsideAndAWildcardGivesAnArray() throws IOException {
        Rows rows = rows("{\"p\":{\"a.b\":1.10,\"l\":[{\"k\":1},{},{\"k\":2}]}}")
                .filter(expand(
                        "{name: \"['a.b']\", type: string}, {name: 'l[*].k', type: json}, {name: .k, type: string}",
                        ", root: $.p., keep_expanding_json_column: true"));

        assertThat(rows.names()).startsWith("id", "doc", "['a.b']");
        assertThat(rows.values().get(0)).endsWith("1.10", "[1,2]", "[1,2]", "z");
    }

    @Test
    void aBadValueOrBadJsonRejectsItsRowOnly() throws IOException {
        Rows rows = rows("{\"n\":1.5}", "{\"n\":2", "{\"n\":3}").filter(expand("{name: n, type: long}", ""));

        assertThat(rows.texts()).containsExactly("1|3|z");
        assertThat(rows.rejected())
                .satisfiesExactly(
                        first -> assertThat(first).startsWith("in:1: column n: \"1.5\""),
                        second -> assertThat(second)
                                .startsWith("in:2: column doc:")
                                .contains("is not valid JSON"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            id          | $.  | another column has this name
            l[?(@.k>1)] | $.  | filters, slices and functions are not supported
            l.length()  | $.  | filters, slices and functions are not supported
            n           | $.p | ends in a dot
            """)
    void aNameThatWouldGiveWrongValuesIsRefused(String name, String root, String message) {
        assertThatThrownBy(() -> rows("{}").filter(expand("{name: '" + name + "', type: long}", ", root: " + root)))
                .hasMessageContaining(message);
    }
}
