/** The hdfs sink. */
@NullMarked
package dev.millrace.sinks.hdfs;

import org.jspecify.annotations.NullMarked;
