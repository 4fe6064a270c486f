/**
 * Every compression format that Millrace reads or writes. {@link Codec} is the table of their names, extensions, magic
 * bytes, readers and writers.
 *
 * <p>A compressed file is written as a series of <em>members</em>, each of which is complete in itself. That lets the
 * loader compress pieces in parallel ({@link ParallelCompression}), and lets recovery truncate a sink's file at a commit
 * ({@link CompressedFile}). Two formats need more. Some readers take only the first stream of a bzip2 file, so its
 * members are blocks of one stream ({@link Bzip2Stream}). An lzop file has one header and one end mark. Both are
 * therefore complete only with a <em>trailer</em>, which recovery appends after it has truncated the file.
 */
@NullMarked
package dev.millrace.storage.codec;

import org.jspecify.annotations.NullMarked;
