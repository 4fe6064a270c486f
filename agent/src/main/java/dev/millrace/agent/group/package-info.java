/** Which sink of a group may take events. */
@NullMarked
package dev.millrace.agent.group;

import org.jspecify.annotations.NullMarked;
