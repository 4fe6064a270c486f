/** The taildir source. */
@NullMarked
package dev.millrace.sources.taildir;

import org.jspecify.annotations.NullMarked;
