/**
 * Reads Flume's properties files, and makes a checked {@link Topology} of the agent that they describe.
 */
@NullMarked
package dev.millrace.agent.config;

import org.jspecify.annotations.NullMarked;
