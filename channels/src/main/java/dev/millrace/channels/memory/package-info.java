/**
 * The memory channel. It holds events in the heap, and stores only what is needed to deliver them once.
 *
 * <p>{@link MemoryQueue} holds the events. {@link DeliveryTracker} holds the sources' positions and the sinks' progress. The
 * channel's folder has two main files, each of which is replaced atomically:
 *
 * <ul>
 *   <li>{@code commit}, the {@link CommitRecord}, lists the delivered offsets of each stream and each sink's progress. A
 *       commit that changes either writes it. After a crash, a source resumes at its first undelivered offset, and the channel
 *       skips any later offsets that were delivered out of order. Events of a source that cannot replay are lost.
 *   <li>{@code saved}, the {@link SavedBacklog}, holds the events that were undelivered at a clean stop, except those that a
 *       server retains. The next start puts them back into the buffer. The file is not changed as they are delivered: the
 *       commit record lists their numbers, and the file is deleted when it lists them all.
 * </ul>
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>The offsets in the file are a subset of the delivered offsets, which are a subset of the accepted ones. The accepted
 *       offsets decide what a put skips, and those in the file decide the safe offset.
 *   <li>An offset without an event counts as delivered once it is accepted, so a filtered event never holds a position back.
 *   <li>A commit changes the delivered offsets and the progress in one step, and returns only when the file has that change, or
 *       {@link Confirmations} has the id of the transaction that prepared it. If the write fails, the change stays in memory, and the next flush writes it.
 *   <li>The commit record lists the offsets and the saved events of each {@link PreparedTransaction}. After a restart, such an event
 *       joins its transaction when it is restored or sent again. A commit covers all the offsets, whether they have come or not. An
 *       abort queues the events that have come, and the source has yet to send the others.
 *   <li>Closing refuses further commits in the same step in which it collects the backlog, so no event is both committed and saved.
 *   <li>The commit record is written before the saved backlog. It names the backlog to which its event numbers apply, so a crash
 *       between the two writes leaves a consistent pair.
 *   <li>If closing cannot write, the events that exist nowhere else are handed to the caller in an {@link
 *       dev.millrace.api.channel.UnsavedEventsException}.
 * </ul>
 */
@NullMarked
package dev.millrace.channels.memory;

import org.jspecify.annotations.NullMarked;
