/**
 * The file committer: a two-phase commit that puts each byte into a visible file exactly once, whenever the process or the
 * machine crashes. The file sinks and the loader's file output both use it, and add their own policies.
 *
 * <p>The committer stores nothing itself. Its caller keeps a durable <em>commit record</em>: a sink's progress in its
 * channel, or the loader's journal.
 *
 * <h2>A commit</h2>
 *
 * <ol>
 *   <li><b>Announce.</b> The caller makes sure that recovery will know the folder. A sink adds it to its commit record,
 *       and the loader has it in its config.
 *   <li><b>Stage.</b> {@link FileCommitter#stage} creates a {@link StagedFile} under a hidden name that begins with its
 *       owner's prefix, and the caller writes to it.
 *   <li><b>Prepare.</b> The caller syncs or closes the file, syncs the store's names, and takes a {@link PendingFile},
 *       which holds the file's identity and valid length.
 *   <li><b>Commit.</b> The caller stores the {@code PendingFile} in its commit record, atomically with the position of
 *       its input. This is the commit point. A {@link GrowingFile} may stay open, and repeat steps 3
 *       and 4 with a greater length.
 *   <li><b>Publish.</b> The closed file is renamed to the first free name that the caller's {@link
 *       FileCommitter.Names} offer. Once that is synced, the caller drops the file from its commit record.
 * </ol>
 *
 * <h2>A recovery</h2>
 *
 * <ol>
 *   <li>{@link FileCommitter#locate} finds each file of the commit record staged, published or missing. What a missing
 *       file means is the caller's policy: a sink counts a loss, and the loader refuses the commit or reports it as in
 *       doubt.
 *   <li>{@link TruncatingCommitter#truncate} removes what was written after the commit point. Files that are written whole
 *       skip this step, so their store need not be able to truncate.
 *   <li>{@link FileCommitter#publish} gives each staged file its final name.
 *   <li>{@link FileCommitter#discard} deletes the owner's other hidden files, which were never committed.
 * </ol>
 *
 * <p>Recovery needs only the commit record and the store, so any process can run it.
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>A file has a visible name only after a commit record lists it. An unlisted hidden file is therefore garbage.
 *   <li>Renames go one way: from the hidden name, through an optional in-use name, to the final name. Recovery looks in
 *       the same order, so it cannot miss a file whose rename timed out and takes effect late.
 *   <li>No rename replaces a file.
 *   <li>A file under a visible name counts as the owner's only if its identity and fingerprint prove it. The absence of a
 *       staged file proves nothing, since something else may have deleted it.
 *   <li>Every step of recovery is idempotent, so recovery may itself crash at any point.
 * </ul>
 */
@NullMarked
package dev.millrace.storage.commit;

import org.jspecify.annotations.NullMarked;
