package dev.millrace.sources.spooldir;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.source.Source;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.ReplayingSourceContract;
import dev.millrace.testkit.Scratch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpoolSourceTest extends ReplayingSourceContract {
    @TempDir
    Path folder;

    private long nextTime = 1_000_000;

    @Override
    protected Source source() {
        return spooling();
    }

    @Override
    protected void feed(List<String> lines) throws IOException {
        drop(Scratch.name(), (String.join("\n", lines) + "\n").getBytes(UTF_8));
    }

    private Source spooling(String... settings) {
        return Components.create(
                Source.class, "spooldir", Components.with(List.of("spoolDir=" + folder, "pollDelay=1"), settings));
    }

    private Path drop(String name, byte[] content) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.setLastModifiedTime(Files.write(folder.resolve(name), content), FileTime.fromMillis(nextTime++));
    }

    private Path drop(String name, String text) throws IOException {
        return drop(name, text.getBytes(UTF_8));
    }

    private void awaitFile(String name) {
        harness.pollUntil(() -> Files.exists(folder.resolve(name)));
    }

    @Test
    void aBadByteALongLineAndAByteOrderMarkStopNothing() throws IOException {
        drop("a", "café\n".getBytes(ISO_8859_1));
        drop("b", (char) 0xfeff + "x".repeat(5000) + "\nlast");
        assertThat(harness.start(spooling("basenameHeader=true")).read(3)).endsWith("x".repeat(5000), "last");
        assertThat(harness.headers()).map(headers -> headers.get("basename")).containsExactly("a", "b", "b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"trackingPolicy=rename", "trackingPolicy=tracker_dir", "deletePolicy=immediate"})
    void aNameMayComeASecondTime(String policy) throws IOException {
        drop("a", "one\n");
        harness.start(spooling(policy)).read(1);
        harness.pollUntil(() -> harness.positions().isEmpty());
        Files.deleteIfExists(folder.resolve("a"));
        drop("a", "two\n");
        harness.read(2);
        harness.start(spooling(policy));
        drop("b", "three\n");
        assertThat(harness.read(3)).containsExactly("one", "two", "three");
    }

    @Test
    void aFileIsRenamedOnlyOnceItsEventsAreSafe() throws IOException {
        drop("a", "one\n");
        drop("b", "two\n");
        harness.stallSink();
        harness.start(source()).read(2);
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("a", "b");
        harness.crashKeeping(1);
        harness.start(source());
        awaitFile("b.COMPLETED");
        assertThat(harness.bodies()).containsExactly("one", "two");
    }

    @ParameterizedTest
    @ValueSource(strings = {"trackingPolicy=rename", "trackingPolicy=tracker_dir", "deletePolicy=immediate"})
    void losingAFileChannelLosesNoFile(String policy) throws IOException {
        drop("a", "one\n");
        drop("b", "two\n");
        harness.stallDelivery();
        harness.start(spooling(policy)).read(2);
        assertThat(harness.loseChannel()).isEmpty();
        assertThat(harness.start(spooling(policy)).read(2)).containsExactly("one", "two");
    }

    @Test
    void badFilesAreSetAsideWholeAndTheRestGoOn() throws IOException {
        drop("latin", "fine\ncafé\n".getBytes(ISO_8859_1));
        drop("good", "good\n");
        harness.start(spooling("decodeErrorPolicy=FAIL"));
        awaitFile("good.COMPLETED");
        drop("wide", "text\n".getBytes(java.nio.charset.StandardCharsets.UTF_16));
        harness.start(source());
        awaitFile("wide.FAILED");
        assertThat(harness.bodies()).containsExactly("good");
        assertThat(folder.resolve("latin.FAILED")).exists();
    }

    @Test
    void patternsOrderAndCharsetApply() throws IOException {
        drop("old.log", "old\n".getBytes(java.nio.charset.StandardCharsets.UTF_16));
        drop("sub/new.log", "새\n".getBytes(java.nio.charset.StandardCharsets.UTF_16));
        drop("skip.log", "no");
        drop(".hidden.log", "no");
        drop("other.txt", "no");
        harness.start(spooling(
                "includePattern=.*log",
                "ignorePattern=skip.*",
                "recursiveDirectorySearch=true",
                "consumeOrder=youngest",
                "inputCharset=UTF-16"));
        awaitFile("old.log.COMPLETED");
        assertThat(harness.bodies()).containsExactly("새", "old");
    }

    @Test
    void anAvroContainerGivesItsDatumsAndACutOneGivesNone() throws IOException {
        ByteArrayOutputStream container = new ByteArrayOutputStream();
        try (var writer =
                new DataFileWriter<>(new GenericDatumWriter<>()).create(Schema.create(Schema.Type.STRING), container)) {
            writer.append("a");
            writer.sync();
            writer.append("bc");
        }
        drop("cut", Arrays.copyOf(container.toByteArray(), container.size() - 18));
        drop("whole", container.toByteArray());
        harness.start(spooling("deserializer=avro", "deserializer.schemaType=literal"));
        awaitFile("whole.COMPLETED");
        assertThat(harness.bodies()).containsExactly("\2a", "\4bc");
        assertThat(harness.headers()).containsOnly(Map.of("flume.avro.schema.literal", "\"string\""));
        assertThat(folder.resolve("cut.FAILED")).exists();
    }
}
