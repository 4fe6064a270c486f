/**
 * Runs the loader's tasks on the user's Spark, which supplies scheduling and nothing else.
 *
 * <p>The coordinator stays in the {@code millrace} process. It starts Spark's driver as a child process, through Spark's own
 * launcher, and talks to it over a socket in a private folder. So the config, with its secrets, is in no command line and no
 * Spark property, and Spark's libraries never meet Millrace's. When the socket closes, for whatever reason, the driver stops
 * the application. The code that runs inside Spark is in {@link dev.millrace.spark.remote}.
 */
@NullMarked
package dev.millrace.spark;

import org.jspecify.annotations.NullMarked;
