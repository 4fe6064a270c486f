package dev.millrace.storage.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.OffsetRanges.Range;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.EventCounts;
import dev.millrace.api.takeover.FencedException;
import dev.millrace.api.takeover.Lineage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class LedgerTest {
    private static final Progress FILES = new Progress("uploads/1", List.of(List.of("upload", "/a")));

    private static Delivery delivery(String lineage, long epoch) {
        return new Delivery(
                new Lineage("g", "t-0", lineage), epoch, List.of(new Range(0, 5)), List.of(), EventCounts.NONE, 7, 0);
    }

    private static Ledger sample() throws IOException {
        return Ledger.EMPTY.join("s1", "a-k", 1).commit("s1", 1, FILES, List.of(delivery("l", 0)), 7);
    }

    @Test
    void version1StillOpens() throws IOException {
        assertThat(LedgerFormat.decode(
                        Files.readString(Path.of("src/test/resources/ledger-1")).strip(), "fixture"))
                .isEqualTo(sample());
    }

    @Test
    void aDamagedOrNewerLedgerIsRefused() throws IOException {
        String text = LedgerFormat.encode(sample());
        assertThat(LedgerFormat.decode(text, "x")).isEqualTo(sample());
        for (int length = 0; length < text.length() - 3; length++) {
            String cut = text.substring(0, length);
            assertThatThrownBy(() -> LedgerFormat.decode(cut, "x")).isInstanceOf(IOException.class);
        }
        assertThatThrownBy(() -> LedgerFormat.decode(text.replaceFirst("/1", "/2"), "x"))
                .hasMessageContaining("upgrade");
    }

    @Test
    void aChangeThatIsRepeatedDoesNothing() throws IOException {
        Ledger fenced = sample().fence(any -> true);
        assertThat(fenced.join("s1", "a-k", 9).commit("s1", 1, FILES, List.of(delivery("l", 0)), 9))
                .isEqualTo(fenced);
        assertThatThrownBy(() -> fenced.commit("s1", 2, FILES, List.of(), 9)).isInstanceOf(FencedException.class);
    }

    @Test
    void aSessionIsSupersededOnlyByALaterOwner() throws IOException {
        Ledger ledger = sample().join("s2", "b-k", 8);
        LedgerEntry first = ledger.entries().get(0);
        assertThat(ledger.isSuperseded(first)).isFalse();
        assertThat(ledger.commit("s2", 1, FILES, List.of(delivery("l", 1)), 9).isSuperseded(first))
                .isTrue();
    }

    @Test
    void itStaysSmallHoweverManyAgentsAndResetsThereAre() throws IOException {
        Ledger ledger = Ledger.EMPTY;
        for (int pod = 0; pod < 500; pod++) {
            ledger = ledger.join("s" + pod, pod + "-k", pod)
                    .commit("s" + pod, 1, FILES, List.of(delivery("l" + pod, 0)), pod)
                    .fence(any -> true);
            ledger = ledger.finished(ledger.fenced());
        }
        assertThat(ledger.entries())
                .hasSize(100)
                .last()
                .extracting(LedgerEntry::session)
                .isEqualTo("s499");
        assertThat(ledger.deliveries()).hasSize(4).last().isEqualTo(delivery("l499", 0));
    }
}
