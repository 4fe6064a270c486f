/** The world around a group of agents: a broker that divides a topic among them, and the audit of what they delivered. */
@NullMarked
package dev.millrace.simulator.group;

import org.jspecify.annotations.NullMarked;
