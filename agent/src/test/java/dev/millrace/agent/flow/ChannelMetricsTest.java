package dev.millrace.agent.flow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.agent.state.StateFolder;
import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.Metric;
import dev.millrace.api.Scheduler;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.channel.SinkTransaction;
import dev.millrace.api.sink.Progress;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChannelMetricsTest {
    @TempDir
    Path folder;

    private static long value(OpenChannel channel, Metric metric) {
        return channel.telemetry.metrics().getOrDefault(metric, 0L);
    }

    private static Batch arrivedMinutesAgo(int minutes) {
        return new BatchBuilder().add(new byte[1]).build(System.currentTimeMillis() - minutes * 60_000L);
    }

    private static long ageInMinutes(OpenChannel channel) {
        return value(channel, RuntimeMetrics.OLDEST_EVENT_AGE) / 60;
    }

    private interface Steps {
        void run(OpenChannel channel) throws Exception;
    }

    private void withChannel(String type, Steps steps) throws Exception {
        try (StateFolder state =
                StateFolder.open(folder.resolve("state"), Scheduler.system().random())) {
            OpenChannel channel = new OpenChannel(
                    new Environment(state, Scheduler.system()),
                    "c1",
                    Components.create(Channel.class, type),
                    folder.resolve("c1"));
            try (EventQueue queue = channel.queue()) {
                steps.run(channel);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "file"})
    void theAgeFollowsTheOldestEventUntilItIsCommitted(String type) throws Exception {
        withChannel(type, channel -> {
            channel.put("r1", arrivedMinutesAgo(30));
            channel.put("r1", arrivedMinutesAgo(20));
            SinkTransaction first = channel.queue().transaction("k1");
            SinkTransaction second = channel.queue().transaction("k2");
            first.take(1, Duration.ofSeconds(10));
            second.take(1, Duration.ofSeconds(10));
            assertThat(ageInMinutes(channel)).isEqualTo(30);

            // These rollbacks put the younger event at the head.
            first.rollback();
            second.rollback();
            assertThat(ageInMinutes(channel)).isEqualTo(30);

            second.take(1, Duration.ZERO);
            first.take(1, Duration.ZERO);
            first.prepare(Progress.NONE);
            assertThat(ageInMinutes(channel)).isEqualTo(30);
            first.commit(Progress.NONE);
            assertThat(ageInMinutes(channel)).isEqualTo(20);
            second.commit(Progress.NONE);
            assertThat(value(channel, RuntimeMetrics.OLDEST_EVENT_AGE)).isZero();
        });
    }

    @Test
    void theAgeOfAStoredBacklogIsKnownWithoutATake() throws Exception {
        withChannel("file", channel -> channel.put("r1", arrivedMinutesAgo(30)));
        withChannel("file", channel -> {
            channel.queue().transaction("k1").prefetch();
            assertThat(ageInMinutes(channel)).isEqualTo(30);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "file"})
    void eventsThatAreReadAgainCountAsDuplicates(String type) throws Exception {
        withChannel(type, channel -> {
            channel.put("r1", Events.ofStream("s", 0, 10));
            channel.put("r1", Events.ofStream("s", 6, 15));
            assertThat(Stream.of(RuntimeMetrics.PUT, Metric.DUPLICATES, RuntimeMetrics.CHANNEL_SIZE)
                            .map(metric -> value(channel, metric)))
                    .containsExactly(19L, 4L, 15L);
        });
    }
}
