/** The avro source. */
@NullMarked
package dev.millrace.sources.avro;

import org.jspecify.annotations.NullMarked;
