/** The http sink. */
@NullMarked
package dev.millrace.sinks.http;

import org.jspecify.annotations.NullMarked;
