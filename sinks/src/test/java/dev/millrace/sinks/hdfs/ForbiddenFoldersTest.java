package dev.millrace.sinks.hdfs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.SinkHarness;
import dev.millrace.testkit.TestContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.permission.FsPermission;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The sink acts as an ordinary HDFS user, among folders that belong to the superuser. */
class ForbiddenFoldersTest {
    private final SinkHarness harness = new SinkHarness();
    private Output output;

    @BeforeEach
    void chooseFolder() throws IOException {
        output = HdfsCluster.shared().newFolder();
    }

    private void makeFolder(String name, String mode) throws IOException {
        output.fileSystem().mkdirs(output.path(name));
        output.fileSystem().setPermission(output.path(name), new FsPermission(mode));
    }

    private Sink sink(String path, String... settings) {
        return HdfsSinkTest.sinkFor(
                output, Components.with(List.of("hdfs.path=" + output.uri() + path, "hdfs.proxyUser=web"), settings));
    }

    private static Batch to(String... folders) {
        return Events.of(folders).withHeader("to", HeaderValues.ofTexts(folders));
    }

    private List<String> deadLetters() {
        return harness.deadLetters().stream().map(TestContext.DeadLetter::body).toList();
    }

    @ParameterizedTest
    @CsvSource({"777, 755", "777, 700", "755, 700"})
    void theEventBecomesADeadLetterAndTheRestFlows(String topMode, String closedMode) throws Exception {
        makeFolder("", topMode);
        makeFolder("open", "777");
        makeFolder("closed", closedMode);
        Sink sink = sink("/%{to}/%Y");
        try (SinkWriter crashed = sink.open(harness)) {
            crashed.write(to("closed"));
        }

        harness.deliver(sink, to("closed", "open", "closed", "closed", "open"));

        assertThat(output.finishedLines()).containsExactly("open", "open");
        assertThat(deadLetters()).containsExactly("closed", "closed", "closed");
    }

    @Test
    void aLocalFolderThatCannotEvenBeOpenedDoesNotStopTheFlow(@TempDir Path local) throws Exception {
        Path closed = Files.createDirectory(local.resolve("closed"), PosixFilePermissions.asFileAttribute(Set.of()));
        assumeFalse(Files.isWritable(closed), "permissions do not bind root");

        harness.deliver(
                HdfsSinkTest.sinkFor(Output.local(local), "hdfs.path=file://" + local + "/%{to}"),
                to("closed", "open"));

        assertThat(Output.local(local.resolve("open")).finishedLines()).containsExactly("open");
        assertThat(deadLetters()).containsExactly("closed");
    }

    @Test
    void aMendedFolderIsUsedAfterTheNextCommit() throws Exception {
        makeFolder("", "777");
        makeFolder("late", "755");
        try (SinkWriter writer = sink("/%{to}").open(harness)) {
            writer.write(to("late"));
            harness.commit(writer);
            makeFolder("late", "777");
            writer.write(to("late"));
            harness.finish(writer);
        }
        assertThat(output.finishedLines()).containsExactly("late");
        assertThat(deadLetters()).containsExactly("late");
    }

    @ParameterizedTest
    @CsvSource({"755, /%{to}", "777, /2024", "777, /%Y", "777, /%Y/%{to}"})
    void aDestinationThatTakesNoEventIsRetried(String topMode, String path) throws Exception {
        makeFolder("", topMode);
        makeFolder("2024", "755");

        assertThatIOException()
                .isThrownBy(() -> harness.deliver(sink(path), to("any")))
                .withMessageContaining("Permission denied");
        assertThat(deadLetters()).isEmpty();
    }

    @Test
    void aParquetEventWithARowForSuchAFolderGivesNoRow(@TempDir Path config) throws Exception {
        makeFolder("", "777");
        makeFolder("closed", "700");
        Path records = Files.writeString(
                config.resolve("records.yml"), "parser: {type: csv, newline: LF, columns: [{name: to, type: string}]}");

        harness.deliver(
                sink("/%{to}", "hdfs.fileType=Parquet", "records=" + records),
                Events.of("closed", "other\nclosed", "open"));

        assertThat(output.names()).singleElement().asString().startsWith("open/");
        assertThat(deadLetters()).containsExactly("closed", "other\nclosed");
    }
}
