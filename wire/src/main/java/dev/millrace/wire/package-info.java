/** What sources, channels and sinks share to talk to other programs. */
@NullMarked
package dev.millrace.wire;

import org.jspecify.annotations.NullMarked;
