/**
 * Runs a load, all or nothing.
 *
 * <p>A <em>load</em> is a config with its state on disk ({@code LoadState}), and a <em>run</em> is one execution of it. The
 * work is split in two:
 *
 * <ul>
 *   <li>The {@link dev.millrace.bulk.run.Coordinator} locks, plans, keeps the journal, commits and writes the diff.
 *   <li>A {@code TaskRunner} reads, filters and stages rows. It takes a {@code TaskSpec} and returns a {@code TaskResult},
 *       which are both plain data. It needs nothing else but the config, so a {@code ClusterWorker} can run it on another
 *       machine. There a task may be attempted several times. Each attempt stages under its own name, the coordinator takes one
 *       result for each task, and step 6 below removes what the other attempts have staged.
 * </ul>
 *
 * <p>A load has up to three state files. The <em>diff</em> ({@code -c}) tells the input what earlier runs have loaded. The
 * <em>resume file</em> ({@code -r}) lists the finished tasks of a failed run. The <em>journal</em> is the write-ahead record
 * of a commit. All that a run stages has the load's <em>owner</em> in its name, so that a later run can find and remove it.
 *
 * <p>A run holds the load's lock throughout, and takes these steps:
 *
 * <ol>
 *   <li>{@code Recovery} finishes the commit of an earlier run, if that has left a journal.
 *   <li>The input plans the tasks, and each task stages its rows.
 *   <li>The journal records what the tasks staged and the new diff. From here on, a crash leads to recovery of this commit.
 *   <li>The output commits, and the journal records that it has.
 *   <li>The input is told of the commit. If it has a <em>last step</em>, such as an {@code after_select} that deletes the
 *       loaded rows from the source, it runs that now, and the journal records that too.
 *   <li>The output drops its proof of the commit, the reject file is published, the diff advances, and the journal is deleted.
 * </ol>
 *
 * <p>These invariants hold after a crash at any point:
 *
 * <ul>
 *   <li>The destination does not change before the journal exists, unless the output cannot stage rows or a replacing load
 *       has no place for a journal.
 *   <li>The diff advances only after the output has committed, or has positive proof that an earlier call did.
 *   <li>Recovery can itself be interrupted and repeated.
 *   <li>Where going on could lose or repeat rows, the journal stays and every run fails. That is so for a commit in doubt,
 *       and for a last step that may not have run. Only {@code cleanup} frees the load, and it says what may be repeated.
 * </ul>
 */
@NullMarked
package dev.millrace.bulk.run;

import org.jspecify.annotations.NullMarked;
