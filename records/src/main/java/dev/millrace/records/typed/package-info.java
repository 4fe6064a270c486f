/** What Parquet and Avro share: how a value is stored, the options of their formatters, and the columns of their parsers. */
@NullMarked
package dev.millrace.records.typed;

import org.jspecify.annotations.NullMarked;
