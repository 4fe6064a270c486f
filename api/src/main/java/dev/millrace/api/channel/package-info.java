/**
 * The contract of a channel, which holds events between sources and sinks.
 *
 * <p>A {@link Channel} is checked settings. Opening it gives an {@link EventQueue}, which keeps three things consistent
 * with each other through a crash: the events, the {@link SourcePositions} and the {@link SinkProgress}.
 *
 * <ol>
 *   <li>A source calls {@code awaitRoom}, {@code put} and, before it acknowledges a sender, {@code sync}.
 *   <li>A sink takes events in a {@link SinkTransaction}, writes them, and commits them together with its progress.
 *   <li>After a restart, the source resumes from the channel's positions, and the sink recovers from its progress.
 * </ol>
 *
 * <p>Every implementation keeps these invariants:
 *
 * <ul>
 *   <li>A position that survives a crash has no event before it that is neither committed nor still in the channel.
 *   <li>An event at an offset that the channel already has is skipped, so a source may start before its position.
 *   <li>An event is in at most one transaction at a time.
 *   <li>A crash keeps both the removal of a commit's events and its progress, or neither.
 * </ul>
 */
@NullMarked
package dev.millrace.api.channel;

import org.jspecify.annotations.NullMarked;
