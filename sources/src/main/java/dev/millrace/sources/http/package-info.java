/** The http source. */
@NullMarked
package dev.millrace.sources.http;

import org.jspecify.annotations.NullMarked;
