/** Names with Flume's percent escapes. */
@NullMarked
package dev.millrace.api.path;

import org.jspecify.annotations.NullMarked;
