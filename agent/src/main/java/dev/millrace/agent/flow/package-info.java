/**
 * Runs sources and sinks. Each has a {@link dev.millrace.agent.flow.Runner}, whose thread is the only one that calls the
 * component's reader or writer. A runner answers every failure by closing the component and opening it again, so the code
 * that recovers from an error is the code that recovers from a crash.
 *
 * <h2>From a source to its channels</h2>
 *
 * <p>{@code SourceRunner} polls a reader, whose context is a {@code FanOut}. That runs the interceptors and the selector,
 * and hands each channel's share to a {@code ChannelWriter}, which holds it until the channel has room. The reader is not
 * polled while a share is waiting; that is the backpressure.
 *
 * <h2>The commit</h2>
 *
 * <p>{@code SinkRunner} repeats these steps, and {@code CommitPolicy} decides when to go from the first to the second.
 *
 * <ol>
 *   <li><b>Take and write.</b> The events stay in the channel, in the sink's transaction.
 *   <li><b>Prepare.</b> The sink makes its output durable, and returns a progress that describes it.
 *   <li><b>Commit.</b> The channel removes the events and stores the progress, in one atomic and durable step.
 *   <li><b>Publish.</b> The sink makes its output visible, as by renaming a file.
 * </ol>
 *
 * <p>After a failure or a crash before step 3, the events are taken again, and the reopened sink returns its output to the
 * stored progress. After one in step 4, the reopened sink publishes what the stored progress lists.
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>A sink publishes nothing before its commit has returned.
 *   <li>A commit that failed may still have happened, so it is repeated until it succeeds or a stop runs out of time.
 *   <li>Every channel of a source gets every span, even one with no event for it, so that its position keeps advancing.
 *   <li>A source resumes from the lowest position among its required channels; the others skip what they already have.
 *   <li>A reader is reopened only after all that its predecessor put has entered the channels.
 *   <li>A request from a client is put into all of its required channels, or into none.
 *   <li>No thread waits or sleeps while it holds a monitor other than the one that it waits on.
 * </ul>
 */
@NullMarked
package dev.millrace.agent.flow;

import org.jspecify.annotations.NullMarked;
