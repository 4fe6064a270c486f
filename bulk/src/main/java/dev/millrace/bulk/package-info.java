/** The bulk loader's config, and the commands other than a run. The contracts of inputs and outputs are in the api module. */
@NullMarked
package dev.millrace.bulk;

import org.jspecify.annotations.NullMarked;
