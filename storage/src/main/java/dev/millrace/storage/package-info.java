/**
 * Stores, which hold the files that Millrace reads and writes, and the local files that hold its own state.
 *
 * <p>{@link Location} splits a user's path into a root and a path, and {@link Stores} opens a root through the {@link
 * StoreProvider} of its scheme. A store has up to three abilities, each of which includes the one before: {@link Store}
 * reads, {@link StagingStore} writes whole files, and {@link TruncatingStore} keeps the synced part of an unfinished
 * file through a crash.
 *
 * <p>Every store keeps these invariants:
 *
 * <ul>
 *   <li>Creating, publishing or renaming a file never replaces another file.
 *   <li>A file's bytes are durable once it has been synced or closed. Its name is durable once {@link
 *       StagingStore#syncNames} has returned.
 *   <li>A file keeps its identity under every name, so recovery can tell its own files from those of other writers.
 *   <li>A call that fails may still have taken effect. The caller closes the store, and recovers as after a crash.
 * </ul>
 */
@NullMarked
package dev.millrace.storage;

import org.jspecify.annotations.NullMarked;
