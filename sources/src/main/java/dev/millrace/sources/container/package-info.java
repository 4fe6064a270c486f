/**
 * The log files of container runtimes: the format of CRI, which containerd and CRI-O write, and Docker's JSON lines.
 *
 * <p>Each line of such a file is a {@code LogRecord}, with a time and a stream. The runtime splits a long line of the
 * container's output into several records, and records of the other stream may come between them. A {@code Message} is
 * the records that make one event. {@code ContainerNames} reads the pod and the container from the file's path.
 */
@NullMarked
package dev.millrace.sources.container;

import org.jspecify.annotations.NullMarked;
