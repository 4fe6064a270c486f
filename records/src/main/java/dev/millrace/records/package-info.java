/** Typed rows, and the contracts of the components that read, change and write them. */
@NullMarked
package dev.millrace.records;

import org.jspecify.annotations.NullMarked;
