/**
 * The producer side of the Kafka sink, the Kafka channel and the loader's Kafka output. All three write through {@code
 * RecordProducer}: they send any number of records, flush, and only then commit their own progress.
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>When a flush returns, each record that was sent has been acknowledged by all in-sync replicas, or rejected.
 *   <li>A record is rejected only if Kafka can never accept it. Any other failure is thrown, and the caller starts again
 *       from its last commit with a new producer, so delivery is at least once.
 *   <li>A record is sent again only if the broker said that it was not written, so a rejection causes no duplicates.
 * </ul>
 */
@NullMarked
package dev.millrace.kafka.producer;

import org.jspecify.annotations.NullMarked;
