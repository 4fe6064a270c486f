/** The null sink. */
@NullMarked
package dev.millrace.sinks.discard;

import org.jspecify.annotations.NullMarked;
