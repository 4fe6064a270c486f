/**
 * What the {@linkplain dev.millrace.channels.memory memory channel} and the {@linkplain dev.millrace.channels.file file
 * channel} have in common. {@link dev.millrace.api.channel} states the contract that they implement.
 *
 * <p>Both extend {@link BufferedQueue}, which holds batches in memory, applies the capacity, and implements take and rollback.
 * They differ in what they store. The file channel stores every event before a sink sees it. The memory channel stores only
 * which offsets have been delivered, and relies on its sources to send the rest again.
 *
 * <p>Two kinds of number appear here. An <em>offset</em> is an event's place in a stream of its source; only replayable
 * sources have them, and a {@link PositionTable} tracks them. An <em>event number</em> is an event's place in what a channel has
 * stored. Sinks commit in any order, so sets of either kind are {@link OffsetRanges}.
 *
 * <h2>Invariants of the buffer</h2>
 *
 * <ul>
 *   <li>A batch in the buffer is either waiting or taken by exactly one transaction. Only a commit removes it.
 *   <li>Prepared batches count as taken, and belong to the sink's name rather than to a transaction object. Only a commit or an
 *       abort moves them. They alone never make a source wait or ask another sink to commit.
 *   <li>A rollback returns batches to the head in their order, so a channel with one sink delivers in the order of the puts.
 *   <li>Events that share an offset are taken and returned together, because a position cannot lie between them.
 *   <li>An empty channel admits a batch of any size, so no limit blocks a source for ever.
 * </ul>
 *
 * <h2>Threads</h2>
 *
 * <p>Each thread-safe class guards its own fields with its own monitor. A queue may call its helpers while it holds its monitor,
 * but no helper calls the queue while it holds its own. All waiting goes through the {@link dev.millrace.api.Scheduler}, with no second
 * monitor held. No file is read or written under a monitor; a {@link Mutex} guards such work.
 */
@NullMarked
package dev.millrace.channels;

import dev.millrace.api.OffsetRanges;
import org.jspecify.annotations.NullMarked;
