/** The bulk loader: what inputs and outputs are, and the commands on a config. */
@NullMarked
package dev.millrace.bulk;

import org.jspecify.annotations.NullMarked;
