package dev.millrace.sources.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.Batches;
import dev.millrace.api.ComponentKind;
import dev.millrace.api.MemoryBudget;
import dev.millrace.testkit.SourceHarness;
import io.netty.channel.socket.nio.NioSocketChannel;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A sender may drop a request that is called too large, so one that only met a busy moment must never be called that. */
class ConnectionTest {
    private final SourceHarness harness = new SourceHarness();
    private final MemoryBudget.Account other = harness.budget().open(ComponentKind.SOURCE);
    private final long limit = harness.memory().limit();
    private final Connection connection = new Connection(new NioSocketChannel(), new RequestQueue(harness)) {
        @Override
        protected void received(Object message) {}
    };

    @AfterEach
    void closeSocket() {
        connection.channel.unsafe().closeForcibly();
    }

    @Test
    void memoryThatIsFreedWhileARequestIsParsedStillCountsAsBusy() {
        other.holds(other.limit());
        Batches batches = connection.newBatches();
        other.holds(0);
        assertThatThrownBy(() -> batches.reserve(limit / 2)).isInstanceOf(Batches.NoRoom.class);
        assertThat(connection.wasMemoryBusy()).isTrue();
    }

    @Test
    void memoryThatIsFreedJustAfterARefusalStillCountsAsBusy() {
        other.holds(other.limit());
        assertThat(connection.hold(limit / 2)).isFalse();
        other.holds(0);
        assertThat(connection.wasMemoryBusy()).isTrue();
    }

    @Test
    void aRequestThatCanNeverFitIsNotBlamedOnOthers() {
        assertThatThrownBy(() -> connection.newBatches().reserve(limit + 1)).isInstanceOf(Batches.NoRoom.class);
        assertThat(connection.wasMemoryBusy()).isFalse();
        assertThat(connection.hold(limit + 1)).isFalse();
        assertThat(connection.wasMemoryBusy()).isFalse();
    }
}
