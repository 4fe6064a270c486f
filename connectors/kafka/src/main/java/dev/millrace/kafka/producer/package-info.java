/**
 * The producer side of the Kafka sink, the Kafka channel and the loader's Kafka output. All three write through {@code
 * RecordProducer}: they send any number of records, flush, and commit. Where the user or the cluster rules transactions
 * out, the flush alone delivers the records, at least once.
 *
 * <h2>Commit records</h2>
 *
 * A sink stores a {@code CommitRecord} in each transaction, as the metadata of an offset in a consumer group of its own.
 * The record names the commit, so that the next writer can tell whether a commit in doubt took effect. It also holds the
 * sink's deliveries, for its heirs. The fence is the epoch of the transactional id.
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>When a flush returns, each record that was sent has been acknowledged by all in-sync replicas, or rejected. The
 *       open transaction holds each accepted record once, in the order of sending.
 *   <li>A record is rejected only if Kafka can never accept it. Any other failure is thrown, and the caller starts again
 *       from its last commit with a new producer.
 *   <li>Outside a transaction, a record is sent again only if the broker said that it was not written.
 *   <li>A writer stores a commit record before it takes events. Kafka lists only keys that have a committed offset, so this
 *       lets a reader find the key of any later commit, and wait for that commit's outcome.
 *   <li>A timeout never counts as a refusal of transactions while a commit is in doubt.
 * </ul>
 */
@NullMarked
package dev.millrace.kafka.producer;

import org.jspecify.annotations.NullMarked;
