/** The way from rows to a table's data files, for the sink and the loader: types, schema changes, partitions and maintenance. */
@NullMarked
package dev.millrace.iceberg.table;

import org.jspecify.annotations.NullMarked;
