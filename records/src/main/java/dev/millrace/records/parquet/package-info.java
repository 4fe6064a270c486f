/**
 * Reads and writes Parquet by the column chunk and the page.
 *
 * <p>parquet-java supplies the Thrift structures of the metadata, and the decoders of rare encodings. The rest is written here,
 * because its readers and writers make several calls for each value, on one thread. Through them, rewriting a
 * Parquet file took four times as long.
 * {@code ParquetInteropTest} checks these files against parquet-java and DuckDB in both directions.
 *
 * <p>A <em>leaf</em> is a column of the file, which for a nested column is one of the scalars inside it. Each <em>entry</em> of a
 * leaf has a definition level, which counts the enclosing values that are neither null nor empty, and a repetition level, which
 * names the list that it continues and is 0 at the start of a row. Only an entry that is fully defined has a value.
 *
 * <p>Values travel in arrays of <em>words</em>. A word is a number, the bits of a floating-point number, or the start and the
 * length of some bytes in its high and low halves.
 */
@NullMarked
package dev.millrace.records.parquet;

import org.jspecify.annotations.NullMarked;
