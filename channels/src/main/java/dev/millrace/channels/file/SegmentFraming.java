package dev.millrace.channels.file;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stores the frames of each segment in a folder, and marks where each frame begins and ends. To the framing, a frame is
 * an opaque string of bytes. The log does its own checksums, ordering and recovery.
 *
 * <p>An implementation must store each frame verbatim and in one piece in {@link #dataFile}, in the order of appending.
 * It may put its own bytes between frames. The log relies on this to find the frames that follow a damaged one.
 */
public interface SegmentFraming {
    /** The most bytes that a frame may have. */
    int MAX_FRAME = 8 << 20;

    /** The file that holds the frames of the segment in this folder. */
    Path dataFile(Path segment);

    /** Durably creates the folder of a new segment. A segment is appended to only through this one appender. */
    Appender create(Path segment) throws IOException;

    /** Reads a segment from its first frame. An appender may still be writing to it. */
    Reader read(Path segment);

    /** Clears what a killed process may have left in a segment, such as a lock. Recovery calls it before it reads. */
    void takeOver(Path segment) throws IOException;

    /** Deletes a segment, if it exists, and frees its disk space. Its appender and readers must be closed. */
    void delete(Path segment) throws IOException;

    /** The bytes that can still be written under a folder, or 0 if that cannot be found out. */
    long usableSpace(Path folder);

    /** Appends frames, for one thread. After any failure it must be closed and not used again. */
    interface Appender extends Closeable {
        /** Appends one frame, which is the concatenation of these heap buffers. */
        void append(List<ByteBuffer> pieces) throws IOException;

        /** Makes the frames appended so far, and the name of their file, survive a power cut. */
        void force() throws IOException;
    }

    /** Reads frames in order, for one thread at a time. It need not detect damage. */
    interface Reader extends Closeable {
        /** Returns the next frame, which may have padding after it, or null if no more can be read for any reason. */
        byte @Nullable [] next();
    }
}
