/** The built-in sources. */
@NullMarked
package dev.millrace.sources;

import org.jspecify.annotations.NullMarked;
