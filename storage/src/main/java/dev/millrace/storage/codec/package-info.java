/** Compression formats. */
@NullMarked
package dev.millrace.storage.codec;

import org.jspecify.annotations.NullMarked;
