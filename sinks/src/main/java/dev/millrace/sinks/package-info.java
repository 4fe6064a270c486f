/** The built-in sinks. */
@NullMarked
package dev.millrace.sinks;

import org.jspecify.annotations.NullMarked;
