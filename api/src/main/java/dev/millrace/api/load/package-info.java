/** The contracts of the loader's components. */
@NullMarked
package dev.millrace.api.load;

import org.jspecify.annotations.NullMarked;
