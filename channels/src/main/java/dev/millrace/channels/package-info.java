/** What all channels share: positions, and the encoding of batches. */
@NullMarked
package dev.millrace.channels;

import org.jspecify.annotations.NullMarked;
