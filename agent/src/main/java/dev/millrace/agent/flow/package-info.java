/** The threads that run sources and sinks, with their retries and transactions. */
@NullMarked
package dev.millrace.agent.flow;

import org.jspecify.annotations.NullMarked;
