/**
 * The transaction of a run, and the work of its tasks.
 *
 * <p>A run holds its job's lock throughout, and takes these steps:
 *
 * <ol>
 *   <li>{@code Recovery} finishes the commit of an earlier run, if that has left a journal.
 *   <li>The tasks stage their rows under names that hold the job's owner.
 *   <li>The journal records what they staged and the new diff.
 *   <li>The output commits, and the journal records that it has.
 *   <li>The input is told, and runs its last step if it has one. The journal records that too.
 *   <li>The output drops its proof, the reject file gets its name, the diff advances, and the journal is deleted.
 * </ol>
 *
 * <p>These invariants hold after a crash at any point:
 *
 * <ul>
 *   <li>The destination does not change before the journal exists, unless the output cannot stage rows.
 *   <li>The diff advances only after the output has committed, or has positive proof that an earlier call did.
 *   <li>Recovery can itself be cut short and repeated.
 *   <li>Where going on could lose or repeat rows, the journal stays and every run fails. That is so for a commit in doubt,
 *       and for a last step that may not have run. Only {@code cleanup} frees the job, and it says what may be repeated.
 * </ul>
 */
@NullMarked
package dev.millrace.bulk.run;

import org.jspecify.annotations.NullMarked;
