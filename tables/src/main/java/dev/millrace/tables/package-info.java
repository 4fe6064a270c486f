/**
 * The way from events to the files of a table. {@link dev.millrace.tables.EventParser} makes rows of events,
 * {@link dev.millrace.tables.PartitionColumns} gives the values that choose each row's partition, and
 * {@link dev.millrace.tables.PartitionedWriter} encodes the rows into each partition's files, for a sink or for the loader.
 *
 * <p>Nothing here names or commits a file. The caller supplies the stream of each.
 */
@NullMarked
package dev.millrace.tables;

import org.jspecify.annotations.NullMarked;
