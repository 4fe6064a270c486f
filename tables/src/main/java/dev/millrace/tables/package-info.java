/** Routes rows to partitions, and writes them as files. */
@NullMarked
package dev.millrace.tables;

import org.jspecify.annotations.NullMarked;
