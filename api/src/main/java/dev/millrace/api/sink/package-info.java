/** The contracts of a sink and of a serializer. */
@NullMarked
package dev.millrace.api.sink;

import org.jspecify.annotations.NullMarked;
