/**
 * Sink groups, which decide which of their sinks may take events.
 *
 * <p>A {@link dev.millrace.agent.group.Processor} checks the settings and gives a {@link
 * dev.millrace.agent.group.SinkGroup}. Each start of the flow opens a new {@link dev.millrace.agent.group.Arbiter} from
 * that. A sink calls {@code await} before each take and {@code took} after it, {@code succeeded} after a commit, and {@code
 * failed} after a rollback.
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>An arbiter only grants turns. Each sink keeps its own thread, transaction and progress, so no choice of the
 *       arbiter can lose or repeat an event, and a group stores nothing.
 *   <li>A sink has rolled back before it reports a failure, so the sink that takes over finds its events in the channel.
 *   <li>A failed sink gets no turn until its backoff has ended and it asks again, which it does only once it has reopened.
 * </ul>
 */
@NullMarked
package dev.millrace.agent.group;

import org.jspecify.annotations.NullMarked;
