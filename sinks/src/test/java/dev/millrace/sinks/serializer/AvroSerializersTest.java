package dev.millrace.sinks.serializer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.BatchBuilder;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SinkHarness;
import dev.millrace.testkit.TestContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.StreamSupport;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AvroSerializersTest {
    private static final String LITERAL = "flume.avro.schema.literal";
    private static final String LINK = "flume.avro.schema.url";

    @TempDir
    Path folder;

    private final SinkHarness harness = new SinkHarness();

    private Sink sink(String... settings) {
        return Components.create(
                Sink.class,
                "hdfs",
                Components.with(
                        List.of("hdfs.path=" + folder.resolve("out").toUri(), "hdfs.fileType=DataStream"), settings));
    }

    private List<List<Object>> datumsOfEachFile() throws IOException {
        List<List<Object>> files = new ArrayList<>();
        for (Path file : LocalFiles.list(folder.resolve("out"))) {
            try (var reader = new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
                files.add(StreamSupport.stream(reader.spliterator(), false).toList());
            }
        }
        return files;
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "deflate", "snappy", "bzip2", "zstandard"})
    void aContainerOfEventsIsWholeAtItsLastCommit(String codec) throws Exception {
        Sink sink = sink("serializer=avro_event", "serializer.compressionCodec=" + codec);
        try (SinkWriter writer = sink.open(harness)) {
            writer.write(Events.of("one").withHeader("dc", HeaderValues.of("서울")));
            harness.commit(writer);
            writer.write(Events.of("not committed"));
            writer.prepare();
        }
        harness.deliver(sink);
        assertThat(datumsOfEachFile()).hasSize(1);
        assertThat(datumsOfEachFile().get(0)).singleElement().isInstanceOfSatisfying(GenericRecord.class, event -> {
            assertThat(event.get("headers")).hasToString("{dc=서울}");
            assertThat(event.get("body")).isEqualTo(UTF_8.encode("one"));
        });
    }

    @Test
    void eachSchemaGetsItsFileAndMisfitsAreSetAside() throws Exception {
        Path schema = Files.writeString(folder.resolve("int.avsc"), "\"int\"");
        harness.deliver(
                sink("serializer=org.apache.flume.sink.hdfs.AvroEventSerializer$Builder"),
                new BatchBuilder()
                        .add("\2a")
                        .header(LITERAL, "\"string\"")
                        .add("\4")
                        .header(LINK, schema.toUri().toString())
                        .add("\2b")
                        .header(LITERAL, "\"string\"")
                        .add("misfit")
                        .header(LITERAL, "\"int\"")
                        .add("no schema")
                        .add("bad schema")
                        .header(LITERAL, "{")
                        .add("remote")
                        .header(LINK, "http://127.0.0.1:" + Scratch.port() + "/schema")
                        .build(0));
        assertThat(datumsOfEachFile()).hasToString("[[a, b], [2]]");
        assertThat(harness.deadLetters())
                .map(TestContext.DeadLetter::body)
                .containsExactly("misfit", "no schema", "bad schema", "remote");
        assertThat(harness.deadLetters().get(3).reason()).contains("schemaURLPrefix");
    }

    @Test
    void aSchemaThatWasMissingIsFoundLater() throws IOException {
        Schemas schemas = new Schemas(Optional.empty(), Optional.empty());
        Path file = folder.resolve("late.avsc");
        assertThatThrownBy(() -> schemas.fetch(file.toUri().toString())).hasMessageContaining("no Avro schema");
        Files.writeString(file, "\"int\"");

        await().ignoreExceptions()
                .until(() -> schemas.fetch(file.toUri().toString()).equals("\"int\""));
    }
}
