/**
 * The built-in inputs.
 *
 * <p>The file input loads each row once over any number of incremental runs. For each file the diff holds a {@link
 * dev.millrace.bulk.input.LoadedFile}, and these rules keep it true:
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
