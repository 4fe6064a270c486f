package dev.millrace.channels.file;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.OffsetRanges;
import dev.millrace.api.sink.Progress;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PreparedFormatsTest {
    private static final Progress PROGRESS = new Progress("test", List.of(List.of("a")));

    @Test
    void theRecordsOfPreparedTransactionsOpen() throws IOException {
        // The fixture is a header in which sink a has prepared, then b prepares, a commits and b aborts.
        try (DataInputStream in = new DataInputStream(getClass().getResourceAsStream("/fixtures/records-2"))) {
            LogState state = ((LogRecord.Header) LogRecord.read(in)).state();
            state.apply(2, LogRecord.read(in));
            assertThat(state.prepared())
                    .map(prepare -> prepare.events().ranges())
                    .containsExactly(List.of(new OffsetRanges.Range(0, 3)), List.of(new OffsetRanges.Range(3, 5)));
            state.apply(3, LogRecord.read(in));
            assertThat(state.preparedProgress()).isEqualTo(Map.of("b", PROGRESS));
            state.apply(4, LogRecord.read(in));
            assertThat(state.prepared()).isEmpty();
            assertThat(state.progress()).isEqualTo(Map.of("a", PROGRESS));
            assertThat(state.backlog()).isEqualTo(2);
        }
    }

    @Test
    void aCheckpointOfVersion2Opens(@TempDir Path folder) throws IOException {
        try (InputStream fixture = getClass().getResourceAsStream("/fixtures/checkpoint-2")) {
            Files.copy(fixture, folder.resolve("checkpoint"));
        }
        assertThat(Checkpoint.read(folder).orElseThrow().state().preparedProgress())
                .isEqualTo(Map.of("a", PROGRESS));
    }
}
