package dev.millrace.records.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.records.Rows;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FiltersTest {
    private static Rows rows() throws IOException {
        return Rows.parse(
                "{type: csv, delimiter: ';', columns: [{name: id, type: long}, {name: home town, type: string}, {name: at, type: timestamp, format: '%F'}, {name: doc, type: json}]}",
                """
            1;12;2016-01-01;{"a":"1","l":[{"k":1,"z":0},{"k":2}]}
            2;it's;2017-01-01;
            3;;;{"b":2}
            """);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            id >= 2 AND id < 2.5 OR id = 1 | 1 2
            NOT (id = 1 OR "home town" IS NULL) | 2
            "home town" = 'it\\'s' | 2
            "home town" != '12' | 2 3
            "home town" REGEXP '^\\d' OR "home town" END_WITH 's' | 1 2
            at > TIMESTAMP '2016-01-01 +0900' and doc is not null | 1
            at <= '2016-06-01' | 1
            """)
    void whereKeepsTheRowsThatPass(String where, String ids) throws IOException {
        assertThat(rows().filter("type: row\nwhere: |-\n  " + where).values())
                .map(row -> row.get(0).toString())
                .containsExactly(ids.split(" ", -1));
    }

    @Test
    void theOlderConditionsWorkAndMistakesAreNamed() throws IOException {
        assertThat(rows().filter(
                                "{type: row, condition: OR, conditions: [{column: at, argument: '2017', format: '%Y'}, {column: id, operator: '<', argument: 3, not: true}]}")
                        .values())
                .map(row -> row.get(0))
                .containsExactly(2L, 3L);
        assertThatThrownBy(() -> rows().filter("type: row\nwhere: ix = 1"))
                .hasMessageContaining("test.yml:2", "did you mean id?");
        assertThatThrownBy(() -> rows().filter("{type: row, where: id = 'a'}"))
                .hasMessageContaining("a long cannot be compared with a string");
    }

    @Test
    void columnsArePickedCopiedFilledAndAdded() throws IOException {
        Rows rows = rows().filter(
                        "{type: column, columns: [{name: town, src: home town, default: none}, {name: id}], add_columns: [{name: day, type: timestamp, default: '2020', format: '%Y'}]}");
        assertThat(rows.names()).containsExactly("town", "id", "day");
        assertThat(rows.texts()).last().isEqualTo("none|3|2020-01-01T00:00:00Z");
    }

    @Test
    void pathsLeadIntoJson() throws IOException {
        assertThat(rows().filter("{type: column, columns: [{name: '$.doc.l[*].k'}]}")
                        .texts())
                .containsExactly("{\"l\":[{\"k\":1},{\"k\":2}]}", "null", "{}");
        assertThat(rows().filter(
                                "{type: column, drop_columns: [{name: $.doc.l}, {name: at}], add_columns: [{name: $.doc.c, src: $.doc.a}]}")
                        .filter("{type: typecast, columns: [{name: $.doc.c, type: long}]}")
                        .texts())
                .first()
                .isEqualTo("1|12|{\"a\":\"1\",\"c\":1}");
    }

    @Test
    void aValueThatCannotBeCastIsABadRowAtItsLine() throws IOException {
        Rows rows = rows().filter(
                        "{type: typecast, columns: [{name: home town, type: double}, {name: at, type: long}, {name: id, type: string}]}");
        assertThat(rows.values())
                .map(row -> row.subList(0, 3))
                .containsExactly(List.of("1", 12.0, 1_451_606_400L), Arrays.asList("3", null, null));
        assertThat(rows.rejected()).containsExactly("in:2: column home town: \"it's\" is not a number");
    }

    @Test
    void aNumberSuffixPassesOverTakenNames() throws IOException {
        assertThat(rows().filter(
                                "{type: rename, columns: {id: a, home town: a, at: a_2, doc: a}, rules: [{rule: unique_number_suffix}]}")
                        .names())
                .containsExactly("a", "a_3", "a_2", "a_4");
    }

    @Test
    void aRowPastThePatternsBudgetIsRejected() throws IOException {
        Rows rows = Rows.parse("{type: csv, columns: [{name: s, type: string}]}", "x\n" + "a".repeat(60) + "\ny\n")
                .filter("type: row\nwhere: NOT s REGEXP '(.*a){20}b'");
        assertThat(rows.texts()).containsExactly("x", "y");
        assertThat(rows.rejected()).containsExactly("in:2: a value makes the pattern backtrack too much");
    }
}
