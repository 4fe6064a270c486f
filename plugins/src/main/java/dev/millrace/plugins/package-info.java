/** Finds users' jars, and the component types in them. */
@NullMarked
package dev.millrace.plugins;

import org.jspecify.annotations.NullMarked;
