package dev.millrace.sources.seq;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.source.Source;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.SourceHarness;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class StressSourceTest {
    private final SourceHarness harness = new SourceHarness();

    private void start(String... settings) throws IOException {
        harness.start(Components.create(Source.class, "org.apache.flume.source.StressSource", settings));
    }

    private int drain() throws Exception {
        harness.pollUntil(() -> !harness.reader().poll());
        return harness.bodies().size();
    }

    @Test
    void theLowerLimitEndsTheEvents() throws Exception {
        start("maxTotalEvents=3000", "maxSuccessfulEvents=2500", "batchSize=7");
        assertThat(drain()).isEqualTo(2500);
        assertThat(harness.bodies()).containsOnly("\177".repeat(500));
    }

    @Test
    void theRateHoldsAndAPauseSavesUpOneSecond() throws Exception {
        start("size=0", "maxTotalEvents=-1", "maxEventsPerSecond=1000");
        assertThat(drain()).isEqualTo(1);
        harness.clock().advance(Duration.ofMillis(250));
        assertThat(drain()).isEqualTo(251);
        harness.clock().advance(Duration.ofMinutes(1));
        assertThat(drain()).isEqualTo(1251);
    }
}
