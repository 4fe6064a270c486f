package dev.millrace.agent.flow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Batch;
import dev.millrace.api.Span;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.channel.SinkTransaction;
import dev.millrace.api.sink.Progress;
import dev.millrace.testkit.ChannelHarness;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BacklogTrackerTest {
    @TempDir
    Path folder;

    private EventQueue open() throws IOException {
        return Components.create(Channel.class, "memory").open(new ChannelHarness(folder));
    }

    private static void deliverBatch(SinkTransaction transaction) throws Exception {
        assertThat(transaction.take(100, Duration.ZERO)).isNotNull();
        transaction.commit(Progress.NONE);
    }

    @Test
    void aStreamIsListedWhileItIsUnreadOrInTheChannel() throws Exception {
        try (EventQueue queue = open()) {
            BacklogTracker tracker = new BacklogTracker(queue);
            tracker.put("r1", Events.ofStream("a", 0, 3));
            tracker.put("r1", Events.ofStream("b", 0, 3));
            tracker.unread("r1", Set.of("c"));
            assertThat(tracker.backlog().streams()).containsOnly("a", "b", "c");

            deliverBatch(queue.transaction("k1"));
            tracker.unread("r1", Set.of());
            assertThat(tracker.backlog().streams()).containsOnly("b");
        }
    }

    @Test
    void afterARestartTheOldBacklogIsListedUntilItIsDelivered() throws Exception {
        try (EventQueue queue = open()) {
            queue.put("r1", Events.ofStream("a", 0, 3));
        }
        try (EventQueue queue = open()) {
            BacklogTracker tracker = new BacklogTracker(queue);
            tracker.addSource("r1");
            assertThat(tracker.backlog().hasStoredEvents()).isTrue();
            deliverBatch(queue.transaction("k1"));
            assertThat(tracker.backlog().hasStoredEvents()).isFalse();
        }
    }

    @Test
    void afterARestartTheOldBacklogIsListedEvenIfItsStreamsHaveEnded() throws Exception {
        try (EventQueue queue = Components.create(Channel.class, "file").open(new ChannelHarness(folder))) {
            queue.put("r1", Events.ofStream("a", 0, 3));
            queue.put("r1", Batch.marker(new Span("a", 0, 3, 3, "", Span.Kind.LAST)));
            assertThat(queue.sync(Duration.ofMinutes(1))).isTrue();
        }
        try (EventQueue queue = Components.create(Channel.class, "file").open(new ChannelHarness(folder))) {
            BacklogTracker tracker = new BacklogTracker(queue);
            tracker.addSource("r1");
            assertThat(tracker.backlog().hasStoredEvents()).isTrue();
            deliverBatch(queue.transaction("k1"));
            assertThat(tracker.backlog().hasStoredEvents()).isFalse();
        }
    }

    @Test
    void itIsEmptyOnlyOnceEverySourceHasCaughtUpAndAllIsDelivered() throws Exception {
        try (EventQueue queue = open()) {
            BacklogTracker tracker = new BacklogTracker(queue);
            tracker.addSource("r1");
            tracker.addSource("r2");
            tracker.caughtUp("r1", 10);
            assertThat(tracker.backlog().emptyAt()).isEmpty();

            tracker.put("r2", Events.of("x"));
            tracker.caughtUp("r2", 20);
            assertThat(tracker.backlog().emptyAt()).isEmpty();

            deliverBatch(queue.transaction("k1"));
            assertThat(tracker.backlog().emptyAt()).hasValue(10);
        }
    }
}
