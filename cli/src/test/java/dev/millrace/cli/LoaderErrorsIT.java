package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A command that a config error stops lists the config's other errors too. */
class LoaderErrorsIT extends Commands {
    private static final String WRONG_EVERYWHERE = """
            in:
              type: file
              path_prefix: in/
              follow_symlinks: perhaps
              decoders: [{type: gzpi}]
              parser:
                type: csv
                skip_header_lines: one
                columns:
                - {name: id, type: lnog}
                - {name: at, type: timestamp, timezone: Mars}
            filters:
            - {type: renam}
            - {type: typecast, columns: [{name: id}]}
            out:
              type: file
              path_prefix: out/
              formatter: {type: csv, header_line: 2}
            exec: {max_threads: 0}
            """;

    private static List<String> places(String printed) {
        return printed.lines()
                .filter(line -> line.contains(": error: "))
                .map(line -> line.replaceFirst("(?s).*?c\\.yml:(\\d+): error: ([\\w.]+).*", "$1 $2"))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"run", "preview", "cleanup"})
    void everyErrorIsListedWithItsLine(String command) throws Exception {
        put("c.yml", WRONG_EVERYWHERE);
        assertThat(places(expect(78, command + " c.yml")))
                .containsExactly(
                        "4 in.follow_symlinks",
                        "5 in.decoders.type",
                        "8 in.parser.skip_header_lines",
                        "10 in.parser.columns.type",
                        "11 in.parser.columns.timezone",
                        "13 filters.type",
                        "14 filters.columns.type",
                        "15 out.file_ext",
                        "18 out.formatter.header_line",
                        "19 exec.max_threads");
    }

    @Test
    void aSeedNeedsNoWholeParser() throws Exception {
        put("c.yml", "in: {type: file, parser: {charset: UTF-8}}\nexec: {max_threads: 0}");
        assertThat(places(expect(78, "guess c.yml"))).containsExactly("1 in.path_prefix", "2 exec.max_threads");
    }

    @Test
    void aColumnThatAFilterMissesIsListedToo() throws Exception {
        put("c.yml", """
                in: {type: file, path_prefix: in/, parser: {type: csv, columns: [{name: id, type: long}]}}
                filters: [{type: remove_columns, remove: [di]}]
                out: {type: stdoot}
                """);
        assertThat(places(expect(78, "run c.yml"))).containsExactly("2 filters.remove", "3 out.type");
    }

    @Test
    void aPreviewNeedsNoValidOutput() throws Exception {
        put("in/a.csv", "17\n");
        put("c.yml", """
                in: {type: file, path_prefix: in/, parser: {type: csv, columns: [{name: id, type: long}]}}
                out: {type: not_installed}
                """);
        assertThat(succeed("preview c.yml")).contains("17");
    }
}
