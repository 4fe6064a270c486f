/** The CSV parser and formatter. */
@NullMarked
package dev.millrace.records.csv;

import org.jspecify.annotations.NullMarked;
