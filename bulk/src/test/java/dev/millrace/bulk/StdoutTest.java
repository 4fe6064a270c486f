package dev.millrace.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.bulk.output.StdoutOutput;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StdoutTest extends Loads {
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

    @BeforeEach
    void putTwoFiles() throws IOException {
        put("in/a", "1,a\n");
        put("in/b", "2,\"b,c\"\n");
        register(StdoutOutput.type(printed, false));
    }

    private void print(String options) throws IOException {
        printed.reset();
        run(in("") + "out: {type: stdout, " + options + "}", "");
    }

    @Test
    void severalTasksShareOneHeader() throws IOException {
        print("formatter: {type: csv, newline: LF}, encoders: [{type: gzip}]");

        assertThat(new GZIPInputStream(new ByteArrayInputStream(printed.toByteArray())))
                .hasContent("id,v\n1,a\n2,\"b,c\"\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "avro"})
    void severalTasksGiveOneTypedFile(String format) throws IOException {
        print("formatter: {type: " + format + "}");
        Files.write(folder.resolve("printed"), printed.toByteArray());
        run(
                "in: {type: file, path_prefix: " + folder + "/printed, parser: {type: " + format + "}}\n"
                        + out(folder + "/out/p"),
                "");

        assertThat(output().finishedLines()).containsExactly("1,a", "2,\"b,c\"");
    }

    @Test
    void aFailedRunDoesNotEndTheFile() throws IOException {
        put("in/c", "three,c\n");

        assertThatThrownBy(() -> print("formatter: {type: parquet}")).hasMessageContaining("three");
        assertThat(printed.toString(UTF_8)).isEqualTo("PAR1");
    }

    @Test
    void aTerminalGetsTextOnly() throws IOException {
        register(StdoutOutput.type(printed, true));

        for (String binary : List.of("formatter: {type: avro}", "encoders: [{type: gzip}]")) {
            assertThatThrownBy(() -> print(binary)).hasMessageContaining("binary data to the terminal");
            assertThat(printed.size()).isZero();
        }
        print("formatter: {type: jsonl}");
        assertThat(printed.toString(UTF_8).lines())
                .containsExactly("{\"id\":1,\"v\":\"a\"}", "{\"id\":2,\"v\":\"b,c\"}");
    }
}
