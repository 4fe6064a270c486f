/**
 * The store of {@code file://} paths. It does not use Hadoop's local file system, which can neither sync nor truncate.
 *
 * <p>A file's identity is its inode number. A rename is a hard link followed by an unlink, so a crash can leave both
 * names. All I/O goes through {@code java.nio.file}, so that a simulation can supply the file system.
 */
@NullMarked
package dev.millrace.storage.local;

import org.jspecify.annotations.NullMarked;
