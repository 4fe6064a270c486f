/** The memory channel. */
@NullMarked
package dev.millrace.channels.memory;

import org.jspecify.annotations.NullMarked;
