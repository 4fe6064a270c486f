/**
 * What an agent keeps on disk beside its channels: its id, the list of its channels, and its dead letters. The bytes are
 * described in {@code docs/formats.md}.
 *
 * <h2>One agent for each id</h2>
 *
 * <p>A sink's files carry the agent id, and recovery deletes uncommitted files with that id. Two agents with one id would
 * destroy each other's work, so {@link dev.millrace.agent.state.StateFolder#open} takes three steps:
 *
 * <ol>
 *   <li>It locks the folder, which excludes a second agent on the same folder.
 *   <li>It takes the {@code AgentIdLock}, which excludes an agent on a copy of the folder on this machine.
 *   <li>It checks that the folder named in {@code LastRun} is not locked, which finds the original of a copy that runs in
 *       another container on a shared disk.
 * </ol>
 *
 * <h2>Dead letters</h2>
 *
 * <p>A component appends to a file of its own. Moving the file into the {@code resend} folder asks the agent to send its
 * events again, and the agent deletes it once they are safe in the channels or delivered.
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>The id and the list of channels are one file, which is replaced atomically and is on disk before any flow starts.
 *   <li>A dead letter is synced before the call that adds it returns, so before its event is committed as handled.
 *   <li>A start with an unchanged config needs to write nothing here, so an agent can start on a full disk and drain it.
 * </ul>
 */
@NullMarked
package dev.millrace.agent.state;

import org.jspecify.annotations.NullMarked;
