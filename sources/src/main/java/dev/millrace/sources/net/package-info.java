/**
 * What the sources that listen on a port share.
 *
 * <p>Each source has two threads. The network thread runs a {@code Connection} for each sender, which decodes bytes into
 * {@code Request}s and adds them to the {@code RequestQueue}. The source's thread, in {@code NetworkReader}, puts all
 * waiting requests into the channels, syncs once, and hands them back to the network thread for their replies.
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>A request is acknowledged only after the channels have synced its events.
 *   <li>A sender gets its replies in the order of its requests, even after it has closed its half of the connection.
 *   <li>Waiting and unfinished requests count against the memory budget. Reading pauses while the queue is full.
 *   <li>A sender is never timed out while it waits for the agent.
 * </ul>
 */
@NullMarked
package dev.millrace.sources.net;

import org.jspecify.annotations.NullMarked;
