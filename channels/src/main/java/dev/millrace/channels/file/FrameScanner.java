package dev.millrace.channels.file;

import dev.millrace.storage.LocalFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Searches the bytes of a segment's file for valid frames, by their magic number and checksums. It can read past damage. */
final class FrameScanner implements Closeable {
    private static final int WINDOW = 64 << 10;
    private static final byte[] ZEROS = new byte[WINDOW];

    private final FileChannel file;
    private final int salt;
    private long position;

    FrameScanner(Segment segment, long position) throws IOException {
        this.file = FileChannel.open(segment.file());
        this.salt = segment.salt();
        this.position = position;
    }

    /** Returns the next undamaged frame, or null at the end of the file. */
    @Nullable
    Frame next() throws IOException {
        byte[] window = new byte[WINDOW];
        // The windows overlap, so that a magic number on a boundary is found.
        for (long at = position; ; at += WINDOW - Integer.BYTES) {
            int length = LocalFiles.read(file, window, WINDOW, at);
            ByteBuffer bytes = ByteBuffer.wrap(window);
            // The file is longer than its frames, and the rest is zeros.
            boolean blank = Arrays.equals(window, ZEROS);
            for (int i = 0; !blank && i <= length - Integer.BYTES; i++) {
                Frame frame = bytes.getInt(i) == Frame.MAGIC ? frameAt(at + i) : null;
                if (frame != null) {
                    position = at + i + Frame.HEADER + frame.payload().remaining();
                    return frame;
                }
            }
            if (length < WINDOW) {
                return null;
            }
        }
    }

    private @Nullable Frame frameAt(long at) throws IOException {
        int length = Frame.length(read(at, Frame.HEADER), salt);
        return length < 0 ? null : Frame.parse(read(at, length), salt);
    }

    private byte[] read(long at, int length) throws IOException {
        byte[] bytes = new byte[length];
        return LocalFiles.read(file, bytes, length, at) == length ? bytes : new byte[0];
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
