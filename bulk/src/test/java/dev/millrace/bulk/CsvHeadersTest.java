package dev.millrace.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.page.BadDataException;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The config's columns are id and v. In the tables, a slash stands for a line end. */
class CsvHeadersTest extends Loads {
    private String config(int skipped, String option) {
        return in(", skip_header_lines: " + skipped + (option == null ? "" : ", " + option)) + out(folder + "/out/p");
    }

    private void putLines(String name, String lines) throws IOException {
        put("in/" + name, lines.replace('/', '\n') + "\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 | id,v/1,a            | v,id/b,2              | 2,b |
            1 | v,id/a,1            | id,v/2,b              | 2,b |
            1 | id,v/1,a            | " V", ID ,/b,2,       | 2,b |
            1 | Nr,Full Name/1,a    | full_name,nr/b,2      | 2,b |
            1 | n,N/1,a             | N,n/b,2               | 2,b |
            1 | ,v/1,a              | v,/b,2                | 2,b |
            1 | Of May/1,a          | Of June/2,b           | 2,b |
            2 | May,/Nr,Name/1,a    | June,/Name,Nr/b,2     | 2,b |
            2 | Of,May/id,v/1,a     | Of,June/v,id/b,2      | 2,b |
            2 | id,v/kg,cm/1,a      | v,id/cm,kg/b,2        | 2,b |
            1 | id,v/1,a            | id,x,v/2,y,b          | 2,b | allow_extra_columns: true
            1 | Nr,Name/1,a         | Nr,Name,x/2,b,y       | 2,b | allow_extra_columns: true
            1 | id,v/1,a            | v/b                   | ,b  | allow_optional_columns: true
            1 | id,v/1,a            | other,names/2,b       | 2,b | match_header: false
            1 | v,id/1,a            | v,id/2,b              | 2,b | match_header: false
            """)
    void fieldsAreFoundByName(int skipped, String first, String second, String row, String option) throws IOException {
        putLines("a", first);
        putLines("b", second);
        run(config(skipped, option), "");
        assertThat(output().finishedLines()).containsExactly("1,a", row);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 | id,v/1,a         | 2,b/3,c        |
            1 | id,v/1,a         | 2,b            |
            1 | 1,a/2,b          | id,v/3,c       |
            1 | Nr,Name/1,a      | 2,b/3,c        |
            1 | Of May/1,a       | 2,b/3,c        |
            1 | id,v/1,a         | /id,v/2,b      |
            1 | id,v/1,a         | id,w/2,b       |
            1 | id,v/1,a         | id/2           | stop_on_invalid_record: false
            1 | id,v/1,a         | id,x,v/2,y,b   | stop_on_invalid_record: false
            1 | id,v/1,a         | id,w/2,b       | allow_extra_columns: true, allow_optional_columns: true
            2 | May/id,v/1,a     | id,v/2,b/3,c   |
            2 | May/id,v/1,a     | id,v/2,b       |
            2 | id,v/0,z/1,a     | May/id,v/2,b   |
            """)
    void aFileThatWouldBeMisreadFailsInTheSameRunAndInALaterOne(int skipped, String first, String second, String option)
            throws IOException {
        putLines("a", first);
        run(config(skipped, option), "c");
        putLines("b", second);
        for (String flags : new String[] {"", "c"}) {
            assertThatThrownBy(() -> run(config(skipped, option), flags))
                    .isInstanceOf(BadDataException.class)
                    .hasMessageContainingAll("in/a", "in/b", "match_header");
        }
    }

    @Test
    void filesWithoutRowsNeitherFailNorSetTheHeader() throws IOException {
        putLines("a", "no,rows,today");
        put("in/b", "");
        putLines("c", "Nr,Name/1,a");
        assertThat(run(config(1, null), "").written()).isOne();
    }

    @Test
    void theHeaderIsRememberedUntilTheConfigSaysOtherwise() throws IOException {
        putLines("a", "2020,true/1,a");
        run(config(1, null), "c");
        putLines("a", "true,2020/b,2");
        run(config(1, null).replace("in: {", "in: {on_changed_file: reload, "), "c");
        putLines("b", "Nr,Name/3,c");
        run(config(1, "match_header: false"), "c");
        putLines("c", "Name,Nr/d,4");
        run(config(1, null), "c");
        putLines("d", "id,w/5,e");
        run(config(1, null).replace("name: v", "name: w"), "c");
        assertThat(output().finishedLines()).containsExactly("1,a", "2,b", "3,c", "4,d", "5,e");
    }

    @Test
    void theStoredHeaderOfVersion2Opens() throws IOException {
        byte[] diff =
                getClass().getResourceAsStream("/fixtures/diff-2-header.yml").readAllBytes();
        put("diff.yml", new String(diff, UTF_8).replace("FOLDER", folder.toString()));
        putLines("b", "Name,Nr/b,2");
        run(config(1, null), "c");
        assertThat(output().finishedLines()).containsExactly("2,b");
    }

    @Test
    void aLoadedFileGivesTheHeaderThatAnOlderDiffLacks() throws IOException {
        putLines("a", "Nr,Name/1,a");
        put("diff.yml", "in: {last_path: " + folder + "/in/a}\nout: {}\n");
        run(config(1, null), "c");
        putLines("b", "Name,Nr/b,2");
        run(config(1, null), "c");
        assertThat(output().finishedLines()).containsExactly("2,b");
    }
}
