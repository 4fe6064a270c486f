/**
 * The way from events to the files of a table. {@link dev.millrace.tables.EventParser} makes rows of events,
 * {@link dev.millrace.tables.PartitionColumns} gives the values that choose each row's partition, and
 * {@link dev.millrace.tables.PartitionBuffer} holds the rows until each partition is written as whole files.
 *
 * <p>Nothing here names or commits a file. The caller supplies the writer of each.
 */
@NullMarked
package dev.millrace.tables;

import org.jspecify.annotations.NullMarked;
