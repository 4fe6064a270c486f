/**
 * The code that Spark loads, in its driver and its executors. It may use only the JDK, Spark and this package, because the rest of
 * Millrace is not on Spark's class path. It uses only those parts of Scala that are the same in 2.12 and 2.13.
 */
@NullMarked
package dev.millrace.spark.remote;

import org.jspecify.annotations.NullMarked;
