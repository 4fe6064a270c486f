/** The netcat sources. */
@NullMarked
package dev.millrace.sources.netcat;

import org.jspecify.annotations.NullMarked;
