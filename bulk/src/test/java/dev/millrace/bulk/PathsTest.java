package dev.millrace.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathsTest extends GuessedLoads {
    private String from(String prefix, String more) {
        return files().replace(folder + "/in/", "'" + folder + "/" + prefix + "'" + more);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            in/*.csv          |                   | 1
            in/**/*.csv       |                   | 1 3 4 5
            in/*/c.csv        |                   | 3
            in/?.{csv,txt}    |                   | 1 2
            in/x*             |                   | 3 4
            in/[y]/           |                   | 5
            in/               | '*.txt'           | 1 3 4 5
            in/               | old, a.csv        | 2 3 5
            in/**/*.csv       | x/old/**          | 1 3 5
            in/               | FOLDER/in/x       | 1 2 5
            """)
    void globsAndExcludesChooseTheFiles(String prefix, String excluded, String ids) throws IOException {
        List<String> names = List.of("a.csv", "b.txt", "x/c.csv", "x/old/d.csv", "[y]/e.csv", "_f.csv");
        for (int i = 0; i < names.size(); i++) {
            put("in/" + names.get(i), (i + 1) + ",\n");
        }
        String more = excluded == null
                ? ""
                : ", exclude: ['"
                        + excluded.replace("FOLDER", folder.toString()).replace(", ", "', '") + "']";
        assertThat(load(from(prefix, more)))
                .map(line -> line.replace(",", ""))
                .containsExactlyInAnyOrder(ids.split(" "));
    }

    @Test
    void aGlobWithoutAMatchIsAnErrorUnlessTheRunIsIncremental() throws IOException {
        put("in/a.txt", "1,a\n");
        assertThatThrownBy(() -> run(from("in/*.csv", ""), "")).hasMessageContaining("no file's path matches this");
        assertThatThrownBy(() -> run(from("in/*.{csv", ""), "")).hasMessageContaining("write a glob");
        assertThat(run(from("in/*.csv", ""), "c").read()).isZero();
        put("in/b.csv", "2,b\n");
        assertThat(run(from("in/*.csv", ""), "c").read()).isOne();
        assertThat(run(from("in/*.csv", ""), "c").read()).isZero();
    }

    @Test
    void foldersAndNamesBecomeColumnsAlsoForAppendedRows() throws IOException {
        put("in/n=07/city=a%2Fb+c 100%/p.csv", "1,a\n");
        put("in/n=8/city=__HIVE_DEFAULT_PARTITION__/q.csv", "2,b\n");
        String config = from("in/", ", partition_columns: [city, {name: n, type: long}], file_name_column: file");
        run(config, "c");
        put("in/n=8/city=__HIVE_DEFAULT_PARTITION__/q.csv", "2,b\n3,c\n");
        run(config, "c");
        assertThat(output().finishedLines())
                .containsExactlyInAnyOrder("1,a,a/b+c 100%,7,p.csv", "2,b,,8,q.csv", "3,c,,8,q.csv");
        guess("");
        assertThat(notes).anyMatch(note -> note.contains("partition_columns: [n, city]"));
    }

    @Test
    void aPathThatCannotGiveAColumnFailsTheRun() throws IOException {
        put("in/n=x/p.csv", "1,a\n");
        assertThatThrownBy(() -> run(from("in/", ", partition_columns: day"), ""))
                .hasMessageContaining("no folder named day=");
        assertThatThrownBy(() -> run(from("in/", ", partition_columns: [{name: n, type: long}]"), ""))
                .hasMessageContaining("p.csv: column n");
        assertThatThrownBy(() -> run(from("in/", ", file_path_column: id"), ""))
                .hasMessageContaining("already a column named id");
    }

    @Test
    void standardInputIsGuessedAndLoaded() throws IOException {
        byte[] piped = Archives.zip("1.csv", "id,v\n1,a\n2,b\n");
        InputStream own = System.in;
        try {
            System.setIn(new ByteArrayInputStream(piped));
            String config = guessFor("type: stdin, file_path_column: file");
            System.setIn(new ByteArrayInputStream(piped));
            assertThat(load(config)).containsExactly("1,a,stdin!/1.csv", "2,b,stdin!/1.csv");
        } finally {
            System.setIn(own);
        }
    }
}
