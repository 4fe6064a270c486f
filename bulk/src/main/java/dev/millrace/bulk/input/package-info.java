/**
 * The built-in inputs.
 *
 * <p>With a diff file ({@code -c}), the file input loads each row once over any number of runs. The diff holds an entry, a
 * {@code LoadedFile}, for each file: how many bytes have been loaded, their checksum, and a <em>stamp</em> made of the file's
 * modification and change times. A run takes these steps:
 *
 * <ol>
 *   <li>{@code FileListing} lists the files, and {@code FilePlan} compares each with its entry. A new file gets a task. A
 *       file that has only grown gets a task for the rest. For any other change, {@code on_changed_file} decides.
 *   <li>{@code FileTaskReader} reads a task, and reports the file's new entry. If the file is still being written, its
 *       unfinished last record is <em>held back</em> for a later run.
 *   <li>{@code LoadedFiles} merges the reports into the diff, which the coordinator writes once the output has committed.
 * </ol>
 *
 * <p>These invariants keep an entry true:
 *
 * <ul>
 *   <li>Its size and checksum describe the very bytes that the parser was given, not what a listing said.
 *   <li>Its stamp is taken before those bytes are read, so a write during the run makes the next run look again.
 *   <li>An equal stamp and size prove that a file is unchanged. Only the checksum can prove that it has changed.
 *   <li>A file is continued only if it still begins with the loaded bytes, and they end where a record does.
 * </ul>
 */
@NullMarked
package dev.millrace.bulk.input;

import org.jspecify.annotations.NullMarked;
