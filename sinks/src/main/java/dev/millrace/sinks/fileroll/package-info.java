/** The file_roll sink. */
@NullMarked
package dev.millrace.sinks.fileroll;

import org.jspecify.annotations.NullMarked;
