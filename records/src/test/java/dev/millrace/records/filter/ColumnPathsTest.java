package dev.millrace.records.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.records.Rows;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnPathsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        {name: $.doc.top, src: $.doc.tags}, {name: '$.doc.top[0]'}                     | {"top":["red"]}
        {name: '$.doc.top[1]'}, {name: $.doc.top, src: $.doc.tags}                     | {"top":["green"]}
        {name: $.doc.tags}, {name: $.doc.top, src: $.doc.tags}, {name: '$.doc.top[0]'} | {"tags":["red","green"],"top":["red"]}
        {name: $.doc.who, src: $.doc.user}, {name: $.doc.who.id}                       | {"who":{"id":1}}
        {name: $.doc.user}, {name: $.doc.user.id}                                      | {"user":{"id":1}}
        """)
    void aLongerPathPicksFromWhatAShorterOneKeeps(String columns, String expected) throws IOException {
        Rows rows = Rows.parse("{type: json, columns: [{name: doc, type: json}]}", """
            {"doc": {"tags": ["red", "green"], "user": {"id": 1, "mail": "m"}}}""");
        assertThat(rows.filter("{type: column, columns: [" + columns + "]}").texts())
                .containsExactly(expected);
    }
}
