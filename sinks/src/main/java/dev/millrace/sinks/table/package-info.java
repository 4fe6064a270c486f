/** Events as typed rows in Parquet or Avro files, by the loader's parsers, filters and formatters. */
@NullMarked
package dev.millrace.sinks.table;

import org.jspecify.annotations.NullMarked;
