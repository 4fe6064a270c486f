/** The loader's input and output. */
@NullMarked
package dev.millrace.iceberg.load;

import org.jspecify.annotations.NullMarked;
