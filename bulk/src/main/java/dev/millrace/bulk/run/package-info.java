/** The transaction of a run, and the work of its tasks. */
@NullMarked
package dev.millrace.bulk.run;

import org.jspecify.annotations.NullMarked;
