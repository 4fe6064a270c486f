/**
 * The taildir source, which follows logs through rotation.
 *
 * <p>A {@code Log} is a path that a group matches. A {@code Generation} is the text that a log received between two
 * rotations, and is one stream. Its offsets count uncompressed bytes, so they hold in whichever file has the text.
 *
 * <p>A generation's {@code ReadPosition} recognises its text by {@code Fingerprint}s. Both are stored in the channels as a
 * {@code Checkpoint}, together with the log's <em>watermark</em>: the modification time up to which its rotated files
 * are accounted for.
 *
 * <p>{@code Tracker} runs the scans. Each sees the file system through one {@code Scan}, and has three steps:
 *
 * <ol>
 *   <li>{@code FileMatcher} finds each known generation by inode and content, or else by content alone in a copy, an archive
 *       or a replacement. It claims the file.
 *   <li>{@code Discovery} begins streams for unclaimed files: those that match, and those that are named as generations
 *       of a log and are newer than its watermark. It passes over second copies of a known generation.
 *   <li>Generations that are gone end, and {@code LossReporter} reports what they had left.
 * </ol>
 *
 * <p>An {@code EventReader} reads a generation in {@code Chunk}s. An {@code Encoding} finds their lines, and {@code
 * WholeEvents} the events. Nothing is buffered between reads: the offset stays before an unfinished event, whose lines
 * are read again. Where such an event of a container's log goes on in the next generation, a {@code Handoff} moves it there.
 *
 * <p>These invariants give each line once:
 *
 * <ul>
 *   <li>A file belongs to at most one generation, and known generations choose before any new one begins.
 *   <li>Bytes are verified against the generation's fingerprint after they are read, never only before.
 *   <li>A watermark moves past a file only when that file has a stream, repeats one, or is not to be read. The channels
 *       learn of the stream before they learn of the watermark.
 *   <li>A stream whose file still exists ends only when a watermark covers that file and no group matches it.
 *   <li>The position file and its {@code PositionBackup} hold delivered offsets, and a stream whose file still exists ends only
 *       once it is delivered. A source that has lost its channels therefore reads again whatever was in them.
 *   <li>Text is passed over on Flume's word only where {@code FlumeProgress} finds that Flume has read that very text.
 *   <li>A scan puts nothing. It therefore goes on, and opens new files, while a channel is full.
 * </ul>
 */
@NullMarked
package dev.millrace.sources.taildir;

import org.jspecify.annotations.NullMarked;
