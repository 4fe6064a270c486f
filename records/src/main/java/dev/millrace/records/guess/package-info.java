/**
 * Infers the settings of a parser from a sample of its input.
 *
 * <p>{@link dev.millrace.records.guess.Guess} detects the compression, the format and the charset, in that order. For
 * CSV, the dialect and the header come from the start of the input, and the column types from the whole sample. A
 * column whose type is ambiguous stays a string, with a note that explains why.
 */
@NullMarked
package dev.millrace.records.guess;

import org.jspecify.annotations.NullMarked;
