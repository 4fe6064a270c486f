/** The exec source. */
@NullMarked
package dev.millrace.sources.exec;

import org.jspecify.annotations.NullMarked;
