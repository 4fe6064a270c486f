/**
 * The runtime's part of the protocol that {@link dev.millrace.api.takeover} describes.
 *
 * <p>Each sink has a {@link dev.millrace.agent.takeover.SinkGate}. The gates of a channel and its sources share one
 * {@code SharedStreams}. A gate lets an event of a shared source through only when all of these hold:
 *
 * <ol>
 *   <li>The sink has looked the stream's claim up since its writer was opened, and no heir has the event's offset.
 *   <li>The source has not just given the stream up.
 *   <li>Every sink of the channel that keeps records has taken the stream over. After a clean handover the gate waits only
 *       briefly for the others, since its own destination's records are then enough.
 *   <li>No record covers the event's offset.
 * </ol>
 *
 * <p>A sink takes a stream over only with an empty transaction. So when a partition returns to an agent, every event of its
 * earlier epoch has been committed or dropped before the same offset can pass again.
 */
@NullMarked
package dev.millrace.agent.takeover;

import org.jspecify.annotations.NullMarked;
