package dev.millrace.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.source.Source;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tests that every replayable source must pass. */
public abstract class ReplayingSourceContract {
    protected final SourceHarness harness = new SourceHarness();

    /** A source that reads, from its start and in order, whatever {@link #feed} is given. */
    protected abstract Source source() throws Exception;

    protected abstract void feed(List<String> lines) throws Exception;

    @AfterEach
    protected void closeHarness() throws IOException {
        harness.close();
    }

    @Test
    public void resumesAfterAStopWithWhatCameMeanwhile() throws Exception {
        feed(Events.numbers(0, 10));
        harness.start(source()).read(10);
        harness.reader().stop();
        harness.close();
        feed(Events.numbers(10, 20));

        assertThat(harness.start(source()).read(20)).isEqualTo(Events.numbers(0, 20));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 617, 1000})
    public void resumesAtAnyEventAfterACrash(int kept) throws Exception {
        feed(Events.numbers(0, 1000));
        harness.stallSink();
        harness.start(source()).read(1000);
        harness.crashKeeping(kept);
        feed(Events.numbers(1000, 1010));

        assertThat(harness.start(source()).read(1010)).isEqualTo(Events.numbers(0, 1010));
    }

    @Test
    public void releasesNothingUnsafeSoThatLosingTheStateLeavesNoGap() throws Exception {
        feed(Events.numbers(0, 10));
        harness.start(source()).read(10);
        harness.stallSink();
        feed(Events.numbers(10, 20));
        harness.read(20);
        harness.close();

        try (SourceHarness withoutState = new SourceHarness()) {
            withoutState.start(source()).pollUntil(() -> withoutState.bodies().contains("19"));
            assertThat(withoutState.bodies()).containsSequence(Events.numbers(10, 20));
        }
    }
}
