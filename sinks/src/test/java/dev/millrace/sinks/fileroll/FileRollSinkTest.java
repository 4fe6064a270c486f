package dev.millrace.sinks.fileroll;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.FileSinkContract;
import dev.millrace.testkit.Output;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileRollSinkTest extends FileSinkContract {
    @TempDir
    Path folder;

    @Override
    protected Output output() throws IOException {
        return Output.local(folder.resolve("new/out"));
    }

    @Override
    protected Sink sink() {
        return sinkWith();
    }

    private Sink sinkWith(String... settings) {
        return Components.create(
                Sink.class,
                "file_roll",
                Components.with(List.of("sink.directory=" + folder.resolve("new/out")), settings));
    }

    @ParameterizedTest
    @CsvSource({
        "default, app-1709622489123-1.txt, app-1709622489123-2.txt",
        "rolltime, app-20240305070809-1.txt, app-20240305070839-2.txt"
    })
    void rollsByTimeIntoFlumesNames(String manager, String first, String second) throws Exception {
        try (SinkWriter writer = sinkWith(
                        "sink.pathManager=" + manager, "sink.pathManager.prefix=app-", "sink.pathManager.extension=txt")
                .open(harness)) {
            for (String body : List.of("one", "two")) {
                writer.write(Events.of(body));
                harness.clock().advance(Duration.ofSeconds(30));
                harness.commit(writer);
            }
        }

        assertThat(output().names()).containsExactly(first, second);
    }
}
