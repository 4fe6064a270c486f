/**
 * Rolled files, written exactly once: the part that the hdfs and file_roll sinks share. It is policy on top of the protocol
 * in {@link dev.millrace.storage.commit}, which should be read first.
 *
 * <p>{@link FileSink#open} runs {@link FileFinisher} on the stored {@link FileProgress}. Then one thread repeats these steps:
 *
 * <ol>
 *   <li>{@code write}: the {@link Layout} maps events to buckets. {@link FileSet} announces each new folder and stages
 *       files in it, and the {@link RollPolicy} decides when a file is closed.
 *   <li>{@code prepare}: the open files are synced, and {@link FileSet#prepare} describes all unpublished ones.
 *   <li>The runtime stores that progress in the channel, atomically with the events that were taken. This is the commit.
 *   <li>{@code publish}: open files get their in-use names and closed ones their final names. {@link Markers} then marks
 *       the time partitions that are complete.
 * </ol>
 *
 * <p>After any failure the runtime closes the writer and opens another, so errors and crashes share one recovery. The
 * channel then replays exactly the events that recovery has truncated or discarded.
 *
 * <h2>Commit records</h2>
 *
 * If the channel has a shared source and the store can fence, the destination decides what was delivered, by the protocol in
 * {@link dev.millrace.api.takeover}. Each opened writer is then a {@link Session} with a {@link CommitLog} of its own, and a
 * commit is one synced {@link CommitRecord} in it. {@link SessionRecovery} <em>retires</em> a session for its owner, for an
 * heir or for a {@link LogCleaner}: it fences the log, finishes the files of the last record, deletes the session's other
 * files, and <em>seals</em> the log by renaming it.
 *
 * <ul>
 *   <li>A folder or a name is in the log before the writer uses it.
 *   <li>Nobody touches a session's files before its log is fenced. From then on its last record is the same for all readers.
 *   <li>The files of a sealed log are finished, and nobody touches them again.
 *   <li>A log is deleted only when it is sealed, and its deliveries are in a later log or have been copied to a live one.
 *   <li>The log, and not the channel, gives the lengths of files. The channel's progress serves only if the log is gone.
 * </ul>
 *
 * <h2>Uploads</h2>
 *
 * On a store that takes only whole files, {@link UploadSink} and {@link UploadSet} take the places of {@link FileSink} and
 * {@link FileSet}. Each commit closes all files and lists their uploads, and publishing completes them. A file's name holds its
 * session, so recovery finds uncommitted uploads without any announcement. The commit records are a
 * {@linkplain dev.millrace.storage.ledger ledger}.
 */
@NullMarked
package dev.millrace.sinks.files;

import org.jspecify.annotations.NullMarked;
