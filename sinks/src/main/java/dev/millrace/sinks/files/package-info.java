/** Rolled files, written exactly once: the part that the hdfs and file_roll sinks share. */
@NullMarked
package dev.millrace.sinks.files;

import org.jspecify.annotations.NullMarked;
