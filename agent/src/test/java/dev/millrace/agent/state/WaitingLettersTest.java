package dev.millrace.agent.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WaitingLettersTest {
    @TempDir
    Path state;

    private static Batch events(int count, int bytes) {
        BatchBuilder events = new BatchBuilder();
        for (int i = 0; i < count; i++) {
            events.add(new byte[bytes]).header("reason", "a header");
        }
        return events.build(0);
    }

    private DeadLetters sink() {
        return new DeadLetters(state, "sink.k1", Clock.systemUTC());
    }

    private DeadLetterFile file() throws IOException {
        return DeadLetterFile.list(DeadLetterFile.folder(state)).get(0);
    }

    @Test
    void theCountFollowsAppendsARestartAndAResend() throws IOException {
        WaitingLetters waiting = new WaitingLetters(state);
        assertThat(waiting.byComponent()).isEmpty();
        DeadLetters sink = sink();
        sink.add(events(2, 100_000), "too long");
        assertThat(waiting.byComponent())
                .containsEntry("sink.k1", new WaitingLetters.Summary(2, 0, Map.of("too long", 2L)));
        sink.add(events(3, 1), "no topic");
        Map<String, Long> reasons = Map.of("too long", 2L, "no topic", 3L);
        assertThat(waiting.byComponent())
                .containsEntry("sink.k1", new WaitingLetters.Summary(5, 0, reasons))
                .isEqualTo(new WaitingLetters(state).byComponent());

        file().requestResend(state, Clock.systemUTC());
        assertThat(waiting.byComponent()).containsEntry("sink.k1", new WaitingLetters.Summary(5, 5, reasons));
        sink.add(events(1, 1), "no topic");
        Files.delete(
                DeadLetterFile.list(DeadLetterFile.resendFolder(state)).get(0).path());
        assertThat(waiting.byComponent())
                .containsEntry("sink.k1", new WaitingLetters.Summary(1, 0, Map.of("no topic", 1L)));
    }

    @Test
    void anEditedFileIsCountedAnew() throws IOException {
        WaitingLetters waiting = new WaitingLetters(state);
        sink().add(events(3, 1), "why");
        assertThat(waiting.byComponent().get("sink.k1").letters()).isEqualTo(3);
        String line = Files.readAllLines(file().path()).get(0);
        Files.writeString(file().path(), line + "\r\n \r\n{\"bro\n" + line);
        assertThat(waiting.byComponent()).containsEntry("sink.k1", new WaitingLetters.Summary(3, 0, Map.of("why", 1L)));
        Files.writeString(file().path(), "");
        assertThat(waiting.byComponent()).isEmpty();
    }

    @Test
    void endlessReasonsAreCountedButNotKept() throws IOException {
        DeadLetters sink = sink();
        for (int i = 0; i < 30; i++) {
            sink.add(events(1, 1), "reason " + i);
        }
        WaitingLetters.Summary summary = new WaitingLetters(state).byComponent().get("sink.k1");
        assertThat(summary.letters()).isEqualTo(30);
        assertThat(summary.reasons()).hasSize(20);
    }
}
