package dev.millrace.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.Batch;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.takeover.FencedException;
import dev.millrace.api.takeover.Lineage;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What each sink must do whose commit records are a ledger. Its events are numbers. */
public abstract class TakeoverContract {
    /** How far a commit has come when its process ends. */
    public enum Step {
        WRITTEN,
        PREPARED,
        RECORDED,
        CONFIRMED,
        PUBLISHED
    }

    private final List<SinkMember> members = new ArrayList<>();

    /** Returns a new sink for this test's destination. */
    protected abstract Sink newSink() throws IOException;

    /** Returns the events that a reader finds. */
    protected abstract List<String> delivered() throws Exception;

    /** Returns what has been staged, and belongs to no commit. */
    protected abstract List<String> leftovers() throws Exception;

    protected Batch batchOf(List<String> bodies) {
        return Events.of(bodies);
    }

    protected final SinkMember member() throws IOException {
        Sink own = newSink();
        SinkMember member = new SinkMember() {
            @Override
            protected Sink sink() {
                return own;
            }

            @Override
            protected Batch batchOf(List<String> bodies) {
                return TakeoverContract.this.batchOf(bodies);
            }
        };
        members.add(member);
        return member;
    }

    @AfterEach
    void closeMembers() throws IOException {
        for (SinkMember member : members) {
            member.close();
        }
    }

    protected final void assertHolds(int events) throws Exception {
        assertThat(delivered()).containsExactlyInAnyOrderElementsOf(Events.numbers(0, events));
        await().atMost(Duration.ofMinutes(1))
                .pollDelay(Duration.ZERO)
                .untilAsserted(() -> assertThat(leftovers()).isEmpty());
    }

    /** Delivers ten events, and takes ten more as far as a step. */
    private static void crashAfter(Step step, SinkMember member) throws Exception {
        member.open().deliver(10).write(10);
        if (step.compareTo(Step.PREPARED) >= 0) {
            member.prepare();
        }
        if (step.compareTo(Step.RECORDED) >= 0) {
            member.commitAtDestination();
        }
        if (step.compareTo(Step.CONFIRMED) >= 0) {
            member.resolve(true);
        }
        if (step == Step.PUBLISHED) {
            requireNonNull(member.writer).publish();
        }
        member.close();
    }

    @ParameterizedTest
    @EnumSource
    void aRestartFindsOutHowFarACommitCame(Step step) throws Exception {
        SinkMember member = member();
        crashAfter(step, member);
        member.open();
        boolean isCommitted = step.compareTo(Step.RECORDED) >= 0;
        assertThat(Boolean.TRUE.equals(member.tookEffect)).isEqualTo(isCommitted);
        member.next = isCommitted ? 20 : 10;
        member.deliver(30 - member.next);
        assertHolds(30);
        assertThat(member.lostFiles()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void anHeirFinishesALostMemberWhichLaterLearnsWhatBecameOfItsCommit(Step step) throws Exception {
        SinkMember lost = member();
        crashAfter(step, lost);
        SinkMember heir = member().open().takeOver(false, lost);
        boolean isCommitted = step.compareTo(Step.RECORDED) >= 0;
        assertThat(heir.next).isEqualTo(isCommitted ? 20 : 10);
        heir.deliver(30 - heir.next);
        assertHolds(30);
        lost.open();
        assertThat(Boolean.TRUE.equals(lost.tookEffect)).isEqualTo(isCommitted);
        assertHolds(30);
        assertThat(heir.lostFiles() + lost.lostFiles()).isZero();
    }

    @Test
    void aWokenMemberCommitsNothingAndRemovesWhatItStagedMeanwhile() throws Exception {
        SinkMember frozen = member().open().deliver(10);
        SinkMember heir = member().open().takeOver(false, frozen).deliver(10);
        assertThatThrownBy(() -> frozen.deliver(10)).isInstanceOf(FencedException.class);
        frozen.open();
        heir.deliver(10);
        assertHolds(30);
    }

    @Test
    void aMemberThatLeftCleanlyIsNotFenced() throws Exception {
        SinkMember first = member().open().deliver(10);
        assertThat(member().open().takeOver(true, first).next).isEqualTo(10);
        first.lineage = new Lineage("the group", "clicks-1", "other");
        first.deliver(10).stop();
        assertHolds(20);
    }

    @Test
    void membersCommitSideBySideAndTheAuditSeesAll() throws Exception {
        int each = 6;
        List<Callable<SinkMember>> work = new ArrayList<>();
        for (int index = 0; index < 3; index++) {
            SinkMember member = member();
            member.lineage = new Lineage("the group", "clicks-" + index, "lineage " + index);
            member.next = index * each;
            work.add(() -> {
                member.open();
                for (int commit = 0; commit < each; commit++) {
                    member.deliver(1);
                }
                return member;
            });
        }
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (Future<SinkMember> done : threads.invokeAll(work)) {
                done.get();
            }
        } finally {
            threads.shutdownNow();
        }
        assertHolds(3 * each);
        assertThat(newSink().audit(members.get(0).scope(), List.of())).hasSize(3);
    }
}
