/** Formats whose files carry their own types: Parquet and Avro. */
@NullMarked
package dev.millrace.records.typed;

import org.jspecify.annotations.NullMarked;
