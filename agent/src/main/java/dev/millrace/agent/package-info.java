/**
 * Starts, reloads and stops the flows of one agent. A <em>flow</em> is a set of components that are joined by channels or
 * sink groups. All waiting and all threads go through the agent's {@link dev.millrace.api.Scheduler}.
 *
 * <h2>Start</h2>
 *
 * <ol>
 *   <li>The state folder is locked.
 *   <li>Channels that an earlier config had are opened. If one still holds events, the start is refused.
 *   <li>The config's channels are opened, which recovers them, and are recorded in the state folder.
 *   <li>Each source is registered with its channels.
 *   <li>The runners start. No thread of a source or sink runs before this step, so a failed start has moved no event.
 * </ol>
 *
 * <h2>Stop</h2>
 *
 * <p>Each phase has a deadline, counted from the beginning of the stop.
 *
 * <ol>
 *   <li>The sources stop their intake, and put what they still hold into the channels, even into full ones (5 s).
 *   <li>The sinks drain the channels that are not durable (10 s), then finish their files and commit (13 s).
 *   <li>The channels close, and save what is undelivered. What they cannot save goes to the temporary folder.
 *   <li>The sources acknowledge upstream what is now safe, and close (18 s).
 * </ol>
 *
 * <p>A runner that misses its deadline is left behind as a <em>straggler</em>. It can commit nothing more, because its
 * channel is closed, and the next start recovers its work as after a crash.
 *
 * <h2>Reload</h2>
 *
 * <p>A flow whose components have the same names and digests in the new config keeps running. The other flows are stopped,
 * and their successors are started from the stored state, by the same steps as above. If that start fails, the stopped
 * flows are started again.
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>A channel is recorded in the state folder before a source puts an event into it, so no config edit can strand
 *       events unnoticed.
 *   <li>A runner does not begin while a straggler for the same component is alive.
 *   <li>A stop that is cut short repeats nothing that a crash would not, and loses only what a crash would: the events
 *       that a memory channel holds for sources that cannot replay.
 * </ul>
 */
@NullMarked
package dev.millrace.agent;

import org.jspecify.annotations.NullMarked;
