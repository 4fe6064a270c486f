/** Works out a parser's settings from its input. */
@NullMarked
package dev.millrace.records.guess;

import org.jspecify.annotations.NullMarked;
