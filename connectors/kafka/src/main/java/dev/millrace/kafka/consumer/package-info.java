/**
 * The consumer side of the Kafka source and the Kafka channel.
 *
 * <p>{@code KafkaReader} waits for the brokers and then runs a {@code GroupMember}, which polls, puts batches and
 * commits. Each assigned partition is read as a {@code PartitionStream}, which {@code StartPositions} chooses.
 *
 * <h2>Where a partition is read from</h2>
 *
 * Two records say how far a partition is read: the group's commit, with its {@code CommitMetadata}, and the channels'
 * position, with its {@code Checkpoint}. A position counts only for the group, cluster and topic id in its checkpoint.
 * The first rule that applies decides:
 *
 * <ol>
 *   <li>The commit was made for a deleted topic of the same name: the oldest record.
 *   <li>The commit names a stream that the channels know, on this cluster: the channels' position, which is exact.
 *   <li>There is any other commit, such as an operator's, another member's or a mirror's: its offset.
 *   <li>There is no commit: the channels' position if there is one, else the oldest record.
 * </ol>
 *
 * {@code auto.offset.reset} only seeds the channels' positions, at a group's first start.
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>A stream is committed before any of its records is read, so the commit always names the last reader.
 *   <li>This member's commits never pass a record that a crash would need to read again.
 *   <li>A stream's offsets only grow. A truncation, a new topic id or a foreign commit begins another stream.
 *   <li>Records that were fetched after the consumer updated its metadata are put only once the topic ids are verified.
 * </ul>
 */
@NullMarked
package dev.millrace.kafka.consumer;

import org.jspecify.annotations.NullMarked;
