/** The file channel: a log of segments, each a Chronicle queue. */
@NullMarked
package dev.millrace.channels.file;

import org.jspecify.annotations.NullMarked;
