/** Typed rows, held by the column in pages, and the errors that name a row. */
@NullMarked
package dev.millrace.api.page;

import org.jspecify.annotations.NullMarked;
