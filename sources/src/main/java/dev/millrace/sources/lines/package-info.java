/** Splitting bytes into lines. */
@NullMarked
package dev.millrace.sources.lines;

import org.jspecify.annotations.NullMarked;
