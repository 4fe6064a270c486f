/** The avro sink. */
@NullMarked
package dev.millrace.sinks.avro;

import org.jspecify.annotations.NullMarked;
