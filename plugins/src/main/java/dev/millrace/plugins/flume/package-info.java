/** Runs components that were compiled against Flume. These classes need Flume's jars, so only {@code FlumeLoader} can load them. */
@NullMarked
package dev.millrace.plugins.flume;

import org.jspecify.annotations.NullMarked;
