/**
 * The store of {@code hdfs://} paths. Hadoop's classes are loaded only when such a store is opened.
 *
 * <p>A file's identity is its HDFS file id. Each call has a time limit, and a store makes no further call after one has
 * timed out. That call may still arrive, so truncation first recovers the file's lease, which fences the old writer.
 */
@NullMarked
package dev.millrace.storage.hadoop;

import org.jspecify.annotations.NullMarked;
