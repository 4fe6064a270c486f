/**
 * Declares, checks and makes the components that a config names, for the agent and the loader alike.
 *
 * <p>A {@link Plugin} offers {@link ComponentType}s, each with its {@link Setting}s, and the {@link Registry} finds a type by
 * its kind and name. A reader turns a file into {@link Node}s. {@link Settings#flat} reads those of a Flume properties file,
 * and {@link Settings#tree} those of an Embulk YAML file. {@code Dialect} holds the rules in which the two differ.
 *
 * <ul>
 *   <li>A type's factory runs only after all of its declared settings have passed their checks.
 *   <li>Errors are collected in the config's {@link Problems}, each once and with its file and line. A
 *       {@link ConfigException} ends only the step that found them, and {@link Settings#attempt} goes on with the next.
 *   <li>Every message passes through {@link Secrets}, and none shows the value of a secret setting.
 * </ul>
 */
@NullMarked
package dev.millrace.api.config;

import org.jspecify.annotations.NullMarked;
