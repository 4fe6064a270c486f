/**
 * What all text formats share: charsets, chunks of whole records, and values as text.
 *
 * <p>One thread transcodes a file to UTF-8 and splits it into chunks at record boundaries, which the format's framing
 * finds. Each chunk is then parsed into a page on any thread. The framing and the parser must agree on where every
 * record ends.
 */
@NullMarked
package dev.millrace.records.text;

import org.jspecify.annotations.NullMarked;
