/** The daemon: it starts and stops the flows of one agent. */
@NullMarked
package dev.millrace.agent;

import org.jspecify.annotations.NullMarked;
