/** Ways to lay events out in a file. */
@NullMarked
package dev.millrace.sinks.serializer;

import org.jspecify.annotations.NullMarked;
