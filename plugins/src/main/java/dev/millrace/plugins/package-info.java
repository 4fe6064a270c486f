/**
 * Hosts users' code: native plugins, Flume plugins and Ruby. {@link UserPlugins} is the entry point.
 */
@NullMarked
package dev.millrace.plugins;

import org.jspecify.annotations.NullMarked;
