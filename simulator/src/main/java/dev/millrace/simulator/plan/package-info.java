/** The configs that a seed draws, and where each of them says that an event must go. */
@NullMarked
package dev.millrace.simulator.plan;

import org.jspecify.annotations.NullMarked;
