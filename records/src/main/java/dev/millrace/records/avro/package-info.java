/** Reads and writes Avro container files. Their blocks are encoded and decoded in parallel, with the library's binary coders. */
@NullMarked
package dev.millrace.records.avro;

import org.jspecify.annotations.NullMarked;
