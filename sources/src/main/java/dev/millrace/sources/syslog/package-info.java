/** The syslog sources. */
@NullMarked
package dev.millrace.sources.syslog;

import org.jspecify.annotations.NullMarked;
