/** The seq source. */
@NullMarked
package dev.millrace.sources.seq;

import org.jspecify.annotations.NullMarked;
