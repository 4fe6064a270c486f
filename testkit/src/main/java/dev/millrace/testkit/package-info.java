/** In-process Kafka and HDFS, and the harnesses and contract suites for components. */
@NullMarked
package dev.millrace.testkit;

import org.jspecify.annotations.NullMarked;
