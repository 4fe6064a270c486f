/** What all text formats share: charsets, chunks of whole records, and values as text. */
@NullMarked
package dev.millrace.records.text;

import org.jspecify.annotations.NullMarked;
