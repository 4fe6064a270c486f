/** Runs the agent under faults that a seed draws, and checks its promises. */
@NullMarked
package dev.millrace.simulator;

import org.jspecify.annotations.NullMarked;
