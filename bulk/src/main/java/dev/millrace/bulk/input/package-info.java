/** The built-in inputs. */
@NullMarked
package dev.millrace.bulk.input;

import org.jspecify.annotations.NullMarked;
