/** Ruby's time formats, compiled once. */
@NullMarked
package dev.millrace.records.time;

import org.jspecify.annotations.NullMarked;
