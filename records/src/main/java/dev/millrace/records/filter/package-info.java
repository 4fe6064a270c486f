/** The built-in filters. */
@NullMarked
package dev.millrace.records.filter;

import org.jspecify.annotations.NullMarked;
