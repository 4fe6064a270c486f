/** Iceberg tables: the sink, and the loader's input and output. Iceberg's classes are loaded only by a config that names one. */
@NullMarked
package dev.millrace.iceberg;

import org.jspecify.annotations.NullMarked;
