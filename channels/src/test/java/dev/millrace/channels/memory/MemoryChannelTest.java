package dev.millrace.channels.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Batch;
import dev.millrace.api.Span;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.channel.SinkTransaction;
import dev.millrace.api.sink.Progress;
import dev.millrace.testkit.ChannelContract;
import dev.millrace.testkit.ChannelHarness;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class MemoryChannelTest extends ChannelContract {
    @Override
    protected Channel channel(int capacity) {
        return Components.create(Channel.class, "memory", "capacity=" + capacity);
    }

    @Test
    void takenEventsHoldTheirBytesUntilTheCommit() throws Exception {
        EventQueue queue = open(Components.create(Channel.class, "memory", "byteCapacity=15000"));
        Batch large = Events.of("x".repeat(10_000));
        put(queue, large);
        SinkTransaction transaction = queue.transaction("sink");
        ChannelHarness.takeAll(transaction);
        assertThat(queue.awaitRoom(1, large.weight(), Duration.ZERO)).isFalse();

        transaction.commit(Progress.NONE);
        assertThat(queue.awaitRoom(1, large.weight(), Duration.ZERO)).isTrue();
    }

    @Test
    void anOpenChannelGivesUpRoomWhenAReloadAddsOthers() throws Exception {
        ChannelHarness context = new ChannelHarness(folder());
        try (EventQueue queue = channel(100).open(context)) {
            Batch large = Events.of("x".repeat(5 << 20));
            put(queue, large);
            assertThat(queue.awaitRoom(1, large.weight(), Duration.ZERO)).isTrue();

            context.budget().divideAmong(10, 10, 10);
            assertThat(queue.awaitRoom(1, large.weight(), Duration.ZERO)).isFalse();
        }
    }

    @Test
    void aSavedBacklogIsDeliveredOnceThroughACrashAndThenDeleted() throws Exception {
        put(open(), Events.of("a", "b", "c"));
        closeAll();
        SinkTransaction transaction = open().transaction("sink");
        transaction.take(1, WAIT);
        transaction.commit(Progress.NONE);
        crash();

        transaction = open().transaction("sink");
        assertThat(ChannelHarness.takeAll(transaction)).containsExactly("b", "c");
        transaction.commit(Progress.NONE);
        assertThat(folder().resolve("saved")).doesNotExist();
    }

    @Test
    void whatAServerRetainsIsReadAgainInsteadOfSaved() throws Exception {
        put(open(), Events.ofStream("s", 0, 3).withSpan(new Span("s", 0, 0, 3, "", Span.Kind.RETAINED)));
        closeAll();

        EventQueue queue = open();
        assertThat(queue.size()).isZero();
        assertThat(queue.positions().safeOffset("source", "s")).isLessThanOrEqualTo(0);
    }

    @Test
    void aCommitRecordOfVersion2OpensWithAWholeAndATornConfirmation() throws Exception {
        try (InputStream record = getClass().getResourceAsStream("/fixtures/commit-2");
                InputStream confirmed = getClass().getResourceAsStream("/fixtures/confirmed-1")) {
            Files.copy(record, Files.createDirectories(folder()).resolve("commit"));
            Files.write(folder().resolve("confirmed"), confirmed.readNBytes(30));
        }
        EventQueue queue = open();
        put(queue, Events.ofStream("s", 0, 5));
        assertThat(queue.progress().all()).containsOnlyKeys("a");
        assertThat(queue.progress().prepared()).containsOnlyKeys("b");
        assertThat(ChannelHarness.takeAll(queue.transaction("other"))).containsExactly("4");
    }

    @Test
    void committingPreparedTransactionsLeavesTheCommitRecordAsItIs() throws Exception {
        EventQueue queue = open();
        put(queue, Events.ofStream("s", 0, 5));
        List<SinkTransaction> transactions = List.of(queue.transaction("a"), queue.transaction("b"));
        Progress progress = new Progress("test", List.of());
        for (SinkTransaction transaction : transactions) {
            transaction.take(2, WAIT);
            transaction.prepare(progress);
        }
        byte[] record = Files.readAllBytes(folder().resolve("commit"));
        for (SinkTransaction transaction : transactions) {
            transaction.commit(progress);
        }
        assertThat(folder().resolve("commit")).hasBinaryContent(record);
        assertThat(queue.positions().deliveredOffset("source", "s")).isEqualTo(4);
        crash();

        queue = open();
        assertThat(queue.progress().prepared()).isEmpty();
        assertThat(queue.progress().all()).containsOnlyKeys("a", "b");
        assertThat(queue.positions().deliveredOffset("source", "s")).isEqualTo(4);
    }
}
