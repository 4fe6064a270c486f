/** From config files to a checked topology. */
@NullMarked
package dev.millrace.agent.config;

import org.jspecify.annotations.NullMarked;
