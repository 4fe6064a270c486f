/** What the sources that listen on a port share. */
@NullMarked
package dev.millrace.sources.net;

import org.jspecify.annotations.NullMarked;
