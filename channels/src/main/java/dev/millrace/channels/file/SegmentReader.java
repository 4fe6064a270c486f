package dev.millrace.channels.file;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives every undamaged record of a segment, in order. A jump in the sequence numbers shows what is missing. */
final class SegmentReader implements Closeable {
    /** A record with the numbers from its frames. */
    record Stored(long sequence, long forced, List<ByteBuffer> parts) {
        DataInputStream open() {
            List<InputStream> streams = parts.stream()
                    .<InputStream>map(
                            part -> new ByteArrayInputStream(part.array(), part.arrayOffset(), part.remaining()))
                    .toList();
            return new DataInputStream(new SequenceInputStream(Collections.enumeration(streams)));
        }
    }

    private final Segment segment;
    private final SegmentFraming.Reader framed;
    private @Nullable FrameScanner scanner;
    private @Nullable Frame last;
    private long bytesRead;

    SegmentReader(Segment segment) {
        this.segment = segment;
        this.framed = segment.framing().read(segment.folder());
    }

    Segment segment() {
        return segment;
    }

    /** Null at the end. */
    @Nullable
    Stored next() throws IOException {
        List<ByteBuffer> parts = new ArrayList<>();
        for (Frame frame; (frame = nextFrame()) != null; ) {
            if (last == null || !frame.follows(last)) {
                parts.clear();
            }
            last = frame;
            parts.add(frame.payload());
            if (frame.isLastPart()) {
                if (parts.size() == frame.parts()) {
                    return new Stored(frame.sequence(), frame.forced(), parts);
                }
                parts.clear();
            }
        }
        return null;
    }

    private @Nullable Frame nextFrame() throws IOException {
        if (scanner == null) {
            if (Files.notExists(segment.file())) {
                return null;
            }
            Frame frame = Frame.parse(framed.next(), segment.salt());
            if (frame != null && (last == null || frame.follows(last))) {
                bytesRead += Frame.HEADER + frame.payload().remaining();
                return frame;
            }
            // Chronicle's own bytes lie between the frames, so this is at or before the place where it stopped.
            scanner = new FrameScanner(segment, bytesRead);
        }
        Frame frame = scanner.next();
        while (frame != null && last != null && !frame.isAfter(last)) {
            frame = scanner.next();
        }
        return frame;
    }

    @Override
    public void close() throws IOException {
        try (framed) {
            if (scanner != null) {
                scanner.close();
            }
        }
    }
}
