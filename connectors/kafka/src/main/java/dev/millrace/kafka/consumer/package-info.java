/**
 * The consumer side of the Kafka source and the Kafka channel. It is the source's part of the protocol that
 * {@link dev.millrace.api.takeover} describes.
 *
 * <p>{@code KafkaReader} waits for the brokers and then runs a {@code GroupMember}, which polls and puts batches. Each
 * assigned partition is read as a {@code PartitionStream}, which {@code StartPositions} chooses. {@code Handovers} decides
 * what its {@code Claim} says and tells the sinks, and {@code OffsetCommitter} stores the claim as the metadata of the
 * group's offset. The sinks read claims through {@code GroupClaims}.
 *
 * <h2>Where a partition is read from</h2>
 *
 * Two records say how far a partition is read: the group's commit, and the channels' position with its
 * {@code Checkpoint}. A position counts only for the group, cluster and topic id in its checkpoint. The first rule that
 * applies decides:
 *
 * <ol>
 *   <li>There is no commit: a new lineage, at the channels' position if there is one, else at the oldest record.
 *   <li>The commit has no claim for this cluster, as an operator's or a mirror's: a new lineage, at its offset.
 *   <li>The claim was made for a deleted topic of the same name: a new lineage, at the oldest record.
 *   <li>The claim names a stream that the channels have up to the commit or further: that stream, at their position.
 *   <li>Otherwise the next epoch of the claim's lineage, at the commit. If retention has passed the commit, the stream
 *       begins at the oldest record, and the offsets below are reserved for the epoch before.
 * </ol>
 *
 * {@code auto.offset.reset} only seeds the channels' positions, at a group's first start.
 *
 * <h2>Why an epoch has one owner</h2>
 *
 * A member reads the last claim and stores its own without a poll in between, so both carry the generation in which it
 * holds the partition. The coordinator assigns the partition to another member only after it has ended that generation,
 * removed the member, or replaced its static id. From then on it refuses the member's commits, including those that were in
 * flight. The client takes up a new generation only after the rebalance listener has dropped the partition's stream.
 *
 * <p>The consumer protocol has one exception, against which {@code OffsetCommitter.verifyOwnership} guards.
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>A claim is stored, and then given to the sinks, before any record of its stream is put. The same holds for a gap.
 *   <li>Within a lineage the group's offset never falls. It passes only what is delivered or reserved.
 *   <li>A claim says that it is released only while its owner has delivered all that it ever put, and reads no more.
 *   <li>A stream's offsets only grow. A truncation, a new topic id or a foreign commit begins another lineage.
 *   <li>Records that were fetched after the consumer updated its metadata are put only once the topic ids are verified.
 * </ul>
 */
@NullMarked
package dev.millrace.kafka.consumer;

import org.jspecify.annotations.NullMarked;
