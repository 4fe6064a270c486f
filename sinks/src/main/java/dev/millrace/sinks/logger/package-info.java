/** The logger sink. */
@NullMarked
package dev.millrace.sinks.logger;

import org.jspecify.annotations.NullMarked;
