/** The regex parser. */
@NullMarked
package dev.millrace.records.regex;

import org.jspecify.annotations.NullMarked;
