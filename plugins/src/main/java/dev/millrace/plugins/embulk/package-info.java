/**
 * Hosts Java plugins that are built on {@code embulk-spi} 0.11. Each plugin is adapted to the loader's own contract for its
 * kind, so hosted and built-in components mix freely.
 *
 * <p>{@link dev.millrace.plugins.embulk.EmbulkBridge} finds a plugin's jars, and each plugin gets a class loader of its own.
 * Every call of plugin code goes through {@link dev.millrace.plugins.embulk.HostedPlugin}. Embulk runs a load inside the
 * plugins' nested {@code transaction} methods; here each of those waits on a thread of its own, as a
 * {@link dev.millrace.plugins.embulk.Transaction}, until the coordinator commits or gives up.
 */
@NullMarked
package dev.millrace.plugins.embulk;

import org.jspecify.annotations.NullMarked;
