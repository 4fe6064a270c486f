/**
 * The spooldir source.
 *
 * <p>Each file is a stream whose offsets count its events. People write files in place, so a file is read in passes: each
 * gives the whole lines up to the size that the file had when the pass began. A {@code Checkpoint}
 * is the stream's note, and finds the file and the place in it after a restart.
 *
 * <p>These rules hold:
 *
 * <ul>
 *   <li>A file is <em>complete</em> once no process has it open for writing and it has been unchanged for the quiet period.
 *       Only then is a last line without a line feed given, or a file that cannot be read set aside.
 *   <li>A file is <em>finished</em>, which renames, deletes or marks it, once it is complete and the sinks have delivered
 *       all its events, so that the loss of a channel loses none. Its stream is retired only after that is synced.
 *   <li>No byte is given twice. If a file grows after its unterminated last line was given, the new bytes begin a new line.
 *   <li>What a writer adds to a file that has just been finished is copied back into the folder.
 *   <li>Bytes that vanish unread are logged and counted.
 * </ul>
 */
@NullMarked
package dev.millrace.sources.spooldir;

import org.jspecify.annotations.NullMarked;
