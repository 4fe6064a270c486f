/** The loader's YAML, and the components that it names. */
@NullMarked
package dev.millrace.records.config;

import org.jspecify.annotations.NullMarked;
