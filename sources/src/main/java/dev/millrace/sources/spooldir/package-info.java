/** The spooldir source. */
@NullMarked
package dev.millrace.sources.spooldir;

import org.jspecify.annotations.NullMarked;
