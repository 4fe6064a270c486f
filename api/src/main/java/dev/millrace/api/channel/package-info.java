/** The contract of a channel. */
@NullMarked
package dev.millrace.api.channel;

import org.jspecify.annotations.NullMarked;
