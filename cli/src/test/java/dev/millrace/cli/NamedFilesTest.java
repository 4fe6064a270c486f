package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.agent.config.ConfigLoader;
import dev.millrace.api.config.Registry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamedFilesTest {
    @ParameterizedTest
    @CsvSource({
        "keystore = FILE, true",
        "kafka.producer.ssl.truststore.location = FILE, true",
        "hdfs.kerberosKeytab = FILE, true",
        "kafka.producer.sasl.jaas.config = Krb5LoginModule required keyTab=\"FILE\";, true",
        "serializer.schemaURL = file://FILE, true",
        "records = named, true",
        "positionFile = FILE, false",
        "offset.store = FILE, false"
    })
    void filesThatAreReadAtTheStartAreWatched(String setting, boolean watched, @TempDir Path folder)
            throws IOException {
        Path file = Files.createFile(folder.resolve("named"));
        Path conf = Files.writeString(
                folder.resolve("a.conf"), "a.sinks = k\na.sinks.k." + setting.replace("FILE", file.toString()));
        assertThat(ConfigLoader.filesRead(List.of(conf), "a", Registry.load()))
                .isEqualTo(watched ? List.of(conf, file) : List.of(conf));
    }
}
