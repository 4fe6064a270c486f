package dev.millrace.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.ConfigException;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Loads that write where they read. */
class OwnOutputTest extends Loads {
    @ParameterizedTest
    @CsvSource({"'', in/p", "c, in/p", "'', in/done/", "c, link/p7"})
    void aLoadRefusesToReadItsOwnPartsAgain(String flags, String prefix) throws IOException {
        put("in/a.csv", "1,a\n");
        Files.createSymbolicLink(folder.resolve("link"), folder.resolve("in"));
        String config = in("") + out(folder + "/" + prefix);
        run(config, flags);

        assertThatThrownBy(() -> run(config, flags))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("000.00.csv");
        assertThat(folder.resolve(prefix + "000.00.csv")).hasContent("1,a\n");
        assertThat(folder.resolve(prefix + "001.00.csv")).doesNotExist();
    }

    @Test
    void partsMayBeRewrittenInPlace() throws IOException {
        put("in/p000.00.csv", "1,a\n2,b\n");
        run(in("") + out(folder + "/in/p") + "filters: [{type: row, where: id > 1}]", "");

        assertThat(folder.resolve("in/p000.00.csv")).hasContent("2,b\n");
    }

    @Test
    void aNameThatOnlyResemblesAPartIsRead() throws IOException {
        put("in/2024.01.csv", "1,a\n");

        assertThat(run(in("") + out(folder + "/in/"), "c").written()).isEqualTo(1);
    }
}
