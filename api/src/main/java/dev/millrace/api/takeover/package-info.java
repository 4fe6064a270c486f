/**
 * The protocol by which the agents of a group deliver each event once, although any of them may be lost with its disks, or
 * freeze and wake up later.
 *
 * <h2>Where the facts are kept</h2>
 *
 * The <em>source</em> holds a claim for each partition, beside the group's offset: the owner, its epoch, and its
 * {@link Predecessor}s. Only the partition's present owner can change it. The <em>destination</em> holds each sink's
 * {@link CommitRecords}: its progress, and a {@link Delivery} for each partition.
 *
 * <h2>A commit</h2>
 *
 * <ol>
 *   <li>The sink prepares: its data is durable and hidden.
 *   <li>The channel stores the taken events as prepared. From now on no other sink gets them, even after a crash.
 *   <li>The sink stores its commit record at the destination. This is the moment at which the events are delivered.
 *   <li>The channel commits, and the sink publishes.
 * </ol>
 *
 * After a failure in step 3, the sink's next {@code open} fences its own earlier writer, reads the last record, and tells
 * the channel whether to commit the prepared events or to offer them again.
 *
 * <h2>A takeover</h2>
 *
 * <ol>
 *   <li>The heir stores its claim at the source, and reads from the group's offset.
 *   <li>Each of its sinks fences the predecessors at its destination, finishes their files and reads their records.
 *   <li>When all sinks of a channel have done so, they deliver the offsets that no record covers.
 *   <li>When all sinks have copied what they learnt into their own records, the claim drops the predecessors.
 * </ol>
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>The group's offset never passes an event that a required channel has not delivered.
 *   <li>A writer becomes fenceable first, and only then looks up its claims. An heir stores its claim first, and only then
 *       fences. So either the heir fences that writer, or the writer sees the heir's claim.
 *   <li>A fenced writer can commit nothing more. Its successor drops the events of partitions that the agent has lost,
 *       except those that the heir could no longer read.
 *   <li>Whatever was delivered beyond the group's offset is in the records of the owner or of a listed predecessor.
 * </ul>
 */
@NullMarked
package dev.millrace.api.takeover;

import org.jspecify.annotations.NullMarked;
