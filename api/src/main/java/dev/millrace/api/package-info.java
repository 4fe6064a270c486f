/** Events in batches, and what every kind of component shares. */
@NullMarked
package dev.millrace.api;

import org.jspecify.annotations.NullMarked;
