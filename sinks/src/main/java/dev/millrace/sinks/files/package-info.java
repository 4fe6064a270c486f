/**
 * Rolled files, written exactly once: the part that the hdfs and file_roll sinks share. It is policy on top of the protocol
 * in {@link dev.millrace.storage.commit}, which should be read first.
 *
 * <p>{@link FileSink#open} runs {@link FileRecovery} on the stored {@link FileProgress}. Then one thread repeats these steps:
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
 */
@NullMarked
package dev.millrace.sinks.files;

import org.jspecify.annotations.NullMarked;
