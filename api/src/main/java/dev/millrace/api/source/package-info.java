/**
 * The contract of a source.
 *
 * <p>One thread polls a reader, which puts batches into its context. A source that can replay gives each batch a {@link
 * dev.millrace.api.Span}, and each span of a stream begins where the last one ended. The channels store the position
 * together with the events, and skip events that they already have. On opening, the source resumes from {@code
 * positions()}.
 *
 * <p>A source must not let its upstream forget an event too early. It acknowledges or deletes replayable events only
 * below {@code safeOffset}, and answers a client only after {@code flush} has succeeded.
 */
@NullMarked
package dev.millrace.api.source;

import org.jspecify.annotations.NullMarked;
