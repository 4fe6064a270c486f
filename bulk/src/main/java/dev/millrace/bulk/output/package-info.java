/** The built-in outputs. */
@NullMarked
package dev.millrace.bulk.output;

import org.jspecify.annotations.NullMarked;
