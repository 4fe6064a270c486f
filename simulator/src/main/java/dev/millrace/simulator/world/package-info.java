/** What surrounds the agent: the senders of its events, its destinations, and the audit that compares the two. */
@NullMarked
package dev.millrace.simulator.world;

import org.jspecify.annotations.NullMarked;
