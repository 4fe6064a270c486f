/**
 * The contracts of a sink and of a serializer.
 *
 * <p>A sink takes part in a two-phase commit. One thread calls {@code write} any number of times, then {@code prepare},
 * which makes the output durable and returns a {@link dev.millrace.api.sink.Progress}. The channel commits that
 * progress atomically with the events that were taken, and the runtime then calls {@code publish}.
 *
 * <p>After a crash or any failure, the runtime opens a new writer with the last stored progress, and delivers all
 * uncommitted events again. An exactly-once sink must therefore undo what it wrote after that progress, and finish a
 * publish that was interrupted. Recovery can itself be interrupted, so it must be idempotent.
 */
@NullMarked
package dev.millrace.api.sink;

import org.jspecify.annotations.NullMarked;
