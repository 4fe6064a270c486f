/** Shows what a running agent does: over HTTP, over JMX, and over its control socket. */
@NullMarked
package dev.millrace.agent.monitor;

import org.jspecify.annotations.NullMarked;
