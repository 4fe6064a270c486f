package dev.millrace.agent.flow;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Decides how many events a sink takes at a time, and when it commits them. It does no I/O and never waits.
 *
 * <p>The number of syncs limits throughput, so a sink writes a <em>group</em> of batches for each commit. A group ends
 * when it is old or large enough, or when the channel has been empty for the linger time. A sink that defers commits,
 * such as one that writes Parquet, goes on through several groups before it commits.
 */
final class CommitPolicy {
    static final Duration MAX_GROUP_AGE = Duration.ofMillis(200);
    static final long MAX_GROUP_BYTES = 16 << 20;
    static final int MAX_TAKE = 1 << 16;

    /** How long a sink waits for the first batch of a group, before it checks its timers and whether it must stop. */
    static final Duration IDLE_WAIT = Duration.ofMillis(200);

    /** How long a sink waits for each further batch. */
    static final Duration LINGER = Duration.ofMillis(5);

    /** A group that is still small lingers until it is this old, so that a trickle does not cost a sync per event. */
    static final Duration SMALL_GROUP_AGE = Duration.ofMillis(50);

    static final long SMALL_GROUP_BYTES = 64 << 10;

    private final LongSupplier nanoClock;
    private final boolean defersCommits;
    private int takeSize;
    private long maxGroupEvents = Integer.MAX_VALUE;
    private long uncommitted;
    private long groupEvents;
    private long groupBytes;
    private long groupBegan;
    private long writeBegan;

    CommitPolicy(LongSupplier nanoClock, int batchSize, boolean defersCommits) {
        this.nanoClock = nanoClock;
        this.defersCommits = defersCommits;
        takeSize = Math.min(MAX_TAKE, batchSize);
    }

    void beginGroup() {
        groupEvents = 0;
        groupBytes = 0;
    }

    boolean isGroupEmpty() {
        return groupEvents == 0;
    }

    /** Returns the most events that the next take may have, or 0 if the group is complete. */
    int nextTake() {
        boolean complete = groupBytes >= MAX_GROUP_BYTES
                || (groupEvents > 0 && since(groupBegan).compareTo(MAX_GROUP_AGE) >= 0);
        return complete ? 0 : (int) Math.max(0, Math.min(takeSize, maxGroupEvents - groupEvents));
    }

    /** Returns how long the next take may wait. If no batch comes in that time, the group ends. */
    Duration nextWait() {
        if (groupEvents == 0) {
            return IDLE_WAIT;
        }
        Duration tooYoungBy = SMALL_GROUP_AGE.minus(since(groupBegan));
        return groupBytes < SMALL_GROUP_BYTES && !tooYoungBy.isNegative() ? LINGER.plus(tooYoungBy) : LINGER;
    }

    void beforeWrite() {
        writeBegan = nanoClock.getAsLong();
        groupBegan = groupEvents == 0 ? writeBegan : groupBegan;
    }

    /** Takes grow while writes are quick and shrink when they are slow, as with tiny files, so commits stay on time. */
    void afterWrite(int events, long bytes) {
        uncommitted += events;
        groupEvents += events;
        groupBytes += bytes;
        if (since(writeBegan).compareTo(MAX_GROUP_AGE.dividedBy(2)) >= 0) {
            takeSize = Math.max(1, events / 2);
        } else if (events == takeSize) {
            takeSize = Math.min(MAX_TAKE, takeSize * 2);
        }
    }

    /** Returns the number of events that were written since the last commit or rollback. */
    long uncommitted() {
        return uncommitted;
    }

    /**
     * Returns whether to commit now that a group has ended.
     *
     * @param channelNeedsRoom whether the uncommitted events are filling the channel
     * @param awaited whether a stop or a source is waiting for the commit; it then comes once the channel is empty
     */
    boolean shouldCommit(boolean channelNeedsRoom, boolean awaited) {
        return uncommitted > 0 && (!defersCommits || channelNeedsRoom || (awaited && groupEvents == 0));
    }

    void committed(long events) {
        uncommitted = 0;
        maxGroupEvents = events == 0 ? maxGroupEvents : Math.min(Integer.MAX_VALUE, 2 * maxGroupEvents);
    }

    /** Groups restart at one event and double with each commit, so a sink that cannot undo writes repeats few of them. */
    void rolledBack() {
        uncommitted = 0;
        maxGroupEvents = defersCommits ? maxGroupEvents : 1;
    }

    private Duration since(long nanoTime) {
        return Duration.ofNanos(nanoClock.getAsLong() - nanoTime);
    }
}
