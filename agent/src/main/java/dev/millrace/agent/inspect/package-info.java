/** Looks at a config without running it. */
@NullMarked
package dev.millrace.agent.inspect;

import org.jspecify.annotations.NullMarked;
