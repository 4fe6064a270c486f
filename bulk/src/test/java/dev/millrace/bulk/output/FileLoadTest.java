package dev.millrace.bulk.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Output;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.Location;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.TruncatingStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileLoadTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPartThatIsDeletedDuringTheRunRefusesTheCommit(boolean incremental) throws IOException {
        Path earlier = Files.writeString(folder.resolve("part0"), "earlier");
        Formatter.Format oneByte = (out, encoders) -> page -> () -> out.write('x');
        try (FileLoad load = new FileLoad(
                        new PartFolder(
                                Stores.open(Location.LOCAL, StoreOptions.DEFAULT, TruncatingStore.class),
                                folder.toString(),
                                number -> "part" + number,
                                List.of(),
                                "owner"),
                        incremental,
                        oneByte,
                        Compression.NONE,
                        Optional.empty());
                Output.Writer writer = load.open(0)) {
            writer.encode(null).write();
            Files.delete(LocalFiles.list(folder).get(0));
            writer.finish();

            assertThatThrownBy(() -> load.commit(List.of(writer.report()))).isInstanceOf(Output.Refused.class);
        }
        assertThat(earlier).hasContent("earlier");
    }
}
