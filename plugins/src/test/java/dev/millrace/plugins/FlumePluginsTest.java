package dev.millrace.plugins;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.Batch;
import dev.millrace.api.Interceptor;
import dev.millrace.api.sink.Serializer;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.source.Source;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.SinkHarness;
import dev.millrace.testkit.SourceHarness;
import dev.millrace.testkit.TestContext;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlumePluginsTest {
    private static final String SAMPLES = "dev.millrace.samples.";

    @TempDir
    Path folder;

    private final SinkHarness harness = new SinkHarness();

    @BeforeAll
    static void locateJars() {
        System.setProperty("millrace.flume.lib", "target/flume");
        System.setProperty("millrace.plugins.classpath", "target/test-classes");
    }

    @Test
    void anInterceptorChangesDropsAndFailsEventsInTheirPlaces() throws IOException {
        Batch batch = Events.of("one", "drop", "boom", "two").derivedFrom(Events.ofStream("s", 10, 14), event -> event);
        Batch result = Components.create(Interceptor.class, SAMPLES + "Shouting$Builder", "suffix=!")
                .intercept(batch, harness);
        assertThat(Events.bodies(result)).containsExactly("ONE!", "TWO!");
        assertThat(Events.headers(result)).containsOnly(Map.of("by", "plugin"));
        assertThat(result.offset(1)).isEqualTo(13);
        assertThat(harness.deadLetters())
                .containsExactly(new TestContext.DeadLetter("boom", "a plugin threw java.lang.NumberFormatException"));
    }

    @Test
    void aSerializerThatThrowsLeavesNoHalfRecord() throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        Serializer.Encoder encoder = Components.create(Serializer.class, SAMPLES + "Brackets", "title=T")
                .open(file, harness);
        encoder.write(Events.of("a", "boom", "b"), 0, 3);
        encoder.finish();
        assertThat(file.toString(UTF_8)).isEqualTo("T[a][b].");
        assertThat(harness.deadLetters()).hasSize(1);
    }

    @Test
    void aSourceIsPolled() throws IOException {
        try (SourceHarness source = new SourceHarness()) {
            assertThat(source.start(Components.create(Source.class, SAMPLES + "Countdown", "from=3"))
                            .read(3))
                    .containsExactly("3", "2", "1");
        }
    }

    @Test
    void aSinkLosesOnlyTheEventThatItThrowsOnAndNoneToAnOutage() throws Exception {
        Path file = folder.resolve("later/numbers");
        Sink sink = Components.create(Sink.class, SAMPLES + "NumberFile", "file=" + file);
        assertThatThrownBy(() -> harness.deliver(sink, Events.of("1"))).isInstanceOf(IOException.class);
        Files.createDirectory(file.getParent());
        harness.deliver(sink, Events.of("1", "2", "3", "4", "five", "6", "7"));
        assertThat(Files.readAllLines(file)).containsExactly("1", "2", "3", "4", "6", "7");
        assertThat(harness.deadLetters()).map(TestContext.DeadLetter::body).containsExactly("five");
    }

    @Test
    void aPluginsOwnExceptionMakesADeadLetterOnlyWhileOtherEventsPass() throws Exception {
        Path file = folder.resolve("later/words");
        Sink sink = Components.create(Sink.class, SAMPLES + "Picky", "file=" + file);
        assertThatThrownBy(() -> harness.deliver(sink, Events.of("a", "b"))).isInstanceOf(IOException.class);
        assertThat(harness.deadLetters()).isEmpty();
        Files.createDirectory(file.getParent());
        harness.deliver(sink, Events.of("bad 1", "a", "bad 2", "bad 3", "b"));
        assertThat(Files.readAllLines(file)).containsExactly("a", "b");
        harness.deliver(sink, Events.of("c", "d", "bad 4"));
        assertThat(Files.readAllLines(file)).containsExactly("a", "b", "c", "d", "d");
        assertThat(harness.deadLetters())
                .map(TestContext.DeadLetter::body)
                .containsExactly("bad 1", "bad 2", "bad 3", "bad 4");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pwd=QQQQ", "Authorization=QQQQ", "keyId=QQQQ", "password=QQ", "db=jdbc:x://me:QQQQ@h/d"})
    void aPluginsErrorShowsNoSecret(String setting) {
        assertThatThrownBy(() -> Components.create(Sink.class, SAMPLES + "Picky", setting))
                .hasMessageContaining("there is no file")
                .hasMessageNotContaining("QQ");
    }

    @Test
    void mistakesSayWhatToDoAndFlumesOwnComponentsNeverRun() {
        assertThatThrownBy(() -> Components.create(Interceptor.class, SAMPLES + "Shouting"))
                .hasMessageContaining("CLASS$Builder");
        assertThatThrownBy(() -> Components.create(Source.class, "org.apache.flume.source.ThriftSource"))
                .hasMessageContaining("Millrace has no source of this type");
    }
}
