/** Runs components that were compiled against Flume. Only the loader that has Flume's jars can load these classes. */
@NullMarked
package dev.millrace.plugins.flume;

import org.jspecify.annotations.NullMarked;
