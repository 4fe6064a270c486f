/** The JSON parsers and formatters. */
@NullMarked
package dev.millrace.records.json;

import org.jspecify.annotations.NullMarked;
