/** The contract of a source. */
@NullMarked
package dev.millrace.api.source;

import org.jspecify.annotations.NullMarked;
