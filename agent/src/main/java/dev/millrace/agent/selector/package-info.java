/** Which of a source's channels get an event. */
@NullMarked
package dev.millrace.agent.selector;

import org.jspecify.annotations.NullMarked;
