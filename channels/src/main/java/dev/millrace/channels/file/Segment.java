package dev.millrace.channels.file;

import java.nio.file.Path;

/**
 * One part of the log, in a folder of its own. The folder's name holds these numbers, so they survive damage to its file.
 *
 * @param number its place in the order of segments; numbers are never reused
 * @param firstEvent the number of its first event. Events with this number or a higher one in an earlier segment are the
 *     remains of a failed write, and are ignored
 * @param salt a random value that goes into each frame's checksum, so that an event's body cannot pass for a frame
 */
record Segment(SegmentFraming framing, Path folder, long number, long firstEvent, int salt) {
    Path file() {
        return framing.dataFile(folder);
    }
}
