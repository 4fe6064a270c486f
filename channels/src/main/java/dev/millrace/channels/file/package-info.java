/**
 * The file channel: one write-ahead log that holds the events, the sources' positions and the sinks' progress.
 *
 * <h2>The log</h2>
 *
 * <p>The log is a series of {@linkplain LogRecord records} with consecutive sequence numbers. Events have consecutive numbers of
 * their own. A put appends a batch with its source's span. A commit appends a sink's progress with the numbers of all
 * delivered events. Applying the records in order gives the {@link LogState}.
 *
 * <p>The records are divided among {@linkplain Segment segments}, each of which begins with a snapshot of the state. A record is
 * stored as one or more {@linkplain Frame frames} with checksums, and a {@link SegmentFraming} puts those into the segment's
 * file. {@code docs/formats.md} has the bytes. The segments are spread over the {@link DataDirs}.
 *
 * <h2>The path of an event</h2>
 *
 * <ol>
 *   <li>{@link FileQueue} drops the offsets that {@link FilePositions} has seen, and queues the rest in the {@link Journal}.
 *   <li>The journal's thread appends all queued records through the {@link LogWriter}, and forces them with one sync.
 *   <li>The batch enters the buffer at once if the sinks are keeping up. Otherwise it is dropped from memory, and the first sink
 *       that finds the buffer empty reads it back through the {@link BacklogReader}.
 *   <li>A sink takes the batch and commits it. The buffer releases it when the commit record has been forced.
 *   <li>The log writer deletes the segment when all of its events are delivered, unless it is the newest.
 * </ol>
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>A record takes effect only after it has been forced. Until then no sink sees its events, no sync or commit returns for it,
 *       and no safe offset includes it.
 *   <li>Batches enter the buffer in the order of their numbers, and at most once while the channel is open. {@link DeliveredOffsets}
 *       relies on that. The exception is the events of a prepared transaction, which are read back into it when the channel opens.
 *   <li>Prepared events count as undelivered, so their segments stay.
 *   <li>A segment is never appended to after a restart or a failed write, and is never truncated. Writing goes on in a new
 *       segment, whose name says at which event number the earlier ones stop counting.
 *   <li>A {@link Checkpoint} is written before a segment is deleted, so damage to the newest segment cannot make deleted events
 *       count as undelivered.
 *   <li>Only the journal's thread writes the log, and a lock on the folder keeps other processes out.
 * </ul>
 *
 * <h2>Flume's backlog</h2>
 *
 * <p>If Flume has left {@link FlumeLogs} in the channel's folders, a {@link FlumeImport} puts their events as a source would, and
 * the {@link ImportingQueue} holds the real sources back meanwhile. Nothing but the positions in those logs records its progress.
 *
 * <h2>Failures</h2>
 *
 * <p><b>A crash.</b> {@link Recovery} replays the records after the newest snapshot, so it normally reads one segment however large
 * the backlog is. A power cut may keep a later page of an unforced group and lose an earlier one. Recovery drops everything from
 * such a torn write on. None of it was acknowledged, so the sources send it again.
 *
 * <p><b>Damage.</b> Each frame names the last record that had been forced when it was written. A missing record that a later frame
 * shows to have been forced is damage, not a torn write. {@link SegmentReader} searches the file for the frames that follow it. When a
 * sink reaches the missing events, they are logged, counted as lost and committed, and the file is kept under {@code damaged/}.
 *
 * <p><b>A full or failing disk.</b> {@link DiskMonitor} holds the sources back, and the sinks are asked to commit so that segments can
 * be deleted. The journal retries a failed group until the channel closes, and commits wait meanwhile.
 */
@NullMarked
package dev.millrace.channels.file;

import org.jspecify.annotations.NullMarked;
