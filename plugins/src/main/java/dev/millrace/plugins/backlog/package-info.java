/**
 * Reads the files of Flume's file channel, in the format that Flume has written since 1.3. These classes run in a class loader
 * with Flume's jars, which decode each record and each metadata file.
 *
 * <p>Flume's own replay is not run. It rewrites the files that it reads, and it returns the events of an unfinished take to the
 * queue in no particular order. {@link Replay} finds the same set of events from the {@link FlumeCheckpoint} and the records after
 * it, and {@link MergedLogs} reads them in the order in which they were written.
 */
@NullMarked
package dev.millrace.plugins.backlog;

import org.jspecify.annotations.NullMarked;
