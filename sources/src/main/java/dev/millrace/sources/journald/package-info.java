/**
 * The journald source, which reads systemd's journal through {@code journalctl}.
 *
 * <p>The journal numbers its entries within a <em>sequence</em>. A sequence in one boot is a stream, and an entry's number
 * is its offset, so the channels know exactly which entries they have. The boot is part of the stream's name because a
 * power cut can take the last entries of a sequence, whose numbers are then given out again.
 *
 * <p>A restart needs a {@code JournalCursor} to seek to. The <em>bookmark</em> is that of an entry which is safe in the channels
 * with all entries before it. It is the note of an empty stream. Reading resumes there, and passes over the entries that
 * lie below their stream's position.
 *
 * <p>Entries are filtered here and not by {@code journalctl}. The bookmark therefore keeps up with the journal while no
 * entry matches, and {@code GapDetector} sees every number.
 */
@NullMarked
package dev.millrace.sources.journald;

import org.jspecify.annotations.NullMarked;
