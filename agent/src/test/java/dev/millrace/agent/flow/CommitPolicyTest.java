package dev.millrace.agent.flow;

import static dev.millrace.agent.flow.CommitPolicy.IDLE_WAIT;
import static dev.millrace.agent.flow.CommitPolicy.LINGER;
import static dev.millrace.agent.flow.CommitPolicy.MAX_GROUP_BYTES;
import static dev.millrace.agent.flow.CommitPolicy.MAX_TAKE;
import static dev.millrace.agent.flow.CommitPolicy.SMALL_GROUP_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class CommitPolicyTest {
    private long nanos;
    private final CommitPolicy policy = new CommitPolicy(() -> nanos, 100, false);
    private final CommitPolicy deferring = new CommitPolicy(() -> nanos, 100, true);

    private void advance(long millis) {
        nanos += Duration.ofMillis(millis).toNanos();
    }

    private void write(CommitPolicy to, int events, long bytes, long millis) {
        to.beforeWrite();
        advance(millis);
        to.afterWrite(events, bytes);
    }

    @Test
    void aGroupEnds200MillisAfterItsFirstWriteBegan() {
        policy.beginGroup();
        advance(10_000);
        write(policy, 10, 100, 50);
        write(policy, 10, 100, 50);
        advance(99);
        assertThat(policy.nextTake()).isPositive();

        advance(1);
        assertThat(policy.nextTake()).isZero();
        policy.beginGroup();
        assertThat(policy.nextTake()).isPositive();
    }

    @Test
    void aGroupEndsAtItsByteLimit() {
        write(policy, 10, MAX_GROUP_BYTES - 1, 0);
        assertThat(policy.nextTake()).isPositive();

        write(policy, 1, 1, 0);
        assertThat(policy.nextTake()).isZero();
    }

    @Test
    void aSmallGroupLingersUntilItIs50MillisOld() {
        assertThat(policy.nextWait()).isEqualTo(IDLE_WAIT);

        write(policy, 1, 10, 20);
        assertThat(policy.nextWait()).isEqualTo(LINGER.plusMillis(30));

        advance(40);
        assertThat(policy.nextWait()).isEqualTo(LINGER);
    }

    @Test
    void aLargeGroupLingersOnlyBriefly() {
        write(policy, 1, SMALL_GROUP_BYTES, 0);
        assertThat(policy.nextWait()).isEqualTo(LINGER);
    }

    @Test
    void takesDoubleWhileTheyAreFullAndQuick() {
        write(policy, 99, 1, 0);
        assertThat(policy.nextTake()).isEqualTo(100);
        write(policy, 100, 1, 99);
        assertThat(policy.nextTake()).isEqualTo(200);

        for (int i = 0; i < 20; i++) {
            write(policy, policy.nextTake(), 1, 0);
        }
        assertThat(policy.nextTake()).isEqualTo(MAX_TAKE);
    }

    @Test
    void takesHalveAfterASlowWriteButNeverReachZero() {
        write(policy, 80, 1, 100);
        assertThat(policy.nextTake()).isEqualTo(40);

        write(policy, 1, 1, 100);
        policy.beginGroup();
        assertThat(policy.nextTake()).isEqualTo(1);
    }

    @Test
    void afterAFailureGroupsBeginAtOneEventAndDoubleWithEachCommitOfEvents() {
        write(policy, 10, 1, 0);
        policy.rolledBack();
        assertThat(policy.uncommitted()).isZero();

        for (int size : new int[] {1, 2, 4}) {
            policy.committed(0);
            policy.beginGroup();
            assertThat(policy.nextTake()).isEqualTo(size);
            write(policy, size, 1, 0);
            assertThat(policy.nextTake()).isZero();
            policy.committed(size);
        }
    }

    @Test
    void everyGroupWithEventsIsCommitted() {
        assertThat(policy.shouldCommit(true, true)).isFalse();
        write(policy, 1, 1, 0);
        assertThat(policy.shouldCommit(false, false)).isTrue();
        policy.committed(1);
        assertThat(policy.shouldCommit(false, false)).isFalse();
    }

    @Test
    void aDeferringSinkCommitsWhenTheChannelNeedsRoomOrOnceItIsEmptyAndAwaited() {
        write(deferring, 3, 1, 0);
        deferring.beginGroup();
        write(deferring, 4, 1, 0);
        assertThat(deferring.uncommitted()).isEqualTo(7);
        assertThat(deferring.shouldCommit(false, true)).isFalse();
        assertThat(deferring.shouldCommit(true, false)).isTrue();

        deferring.beginGroup();
        assertThat(deferring.shouldCommit(false, false)).isFalse();
        assertThat(deferring.shouldCommit(false, true)).isTrue();
    }

    @Test
    void aDeferringSinkKeepsItsGroupSizeAfterAFailure() {
        deferring.rolledBack();
        assertThat(deferring.nextTake()).isEqualTo(100);
    }
}
