/**
 * Reads and writes the loader's YAML files, and renders those that are Liquid templates.
 */
@NullMarked
package dev.millrace.records.config;

import org.jspecify.annotations.NullMarked;
